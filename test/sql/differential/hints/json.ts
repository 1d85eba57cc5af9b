import { quoted } from "../values.js";
import type { Hints } from "./hint.js";

const DOCUMENTS = [
  ...quoted([
    '{"a": 1, "b": "x", "c": null}',
    '{"a": {"b": [5, 6.50, "7"], "c": "é\\n\\u0041😀"}, "b": true}',
    '{"a": [{"b": 1}, {"b": "x"}, {}, null], "b": 2}',
    '{"a": [{"b": "only"}], "b c": [[1], [2, null]]}',
    '{"a": [1, null, 3], "b": 12345678.9}',
    '{"a": [1, "x", 3], "b": 1e2, "c": -0.0001}',
    '{"a": 2147483648, "b": 123456789012345678901234567890}',
    '{"a": 1.0, "b": "2024-02-29", "c": "2024-02-29T10:20:30.5+01:00"}',
    '{"a": "1", "b": "", "c": 1704067200}',
    '{"a": null, "a": 2, "b": 1, "b": 3}',
    '{"A": 1, "b": "NaN", "c": "a, ] inf"}',
    '{"a": NaN, "b": -Infinity}',
    `{'a': 'it\\'s "so"', "b": 1} and more`,
    '{"a": "two\nlines"}',
    '{"a": 1,}',
    '{"a": 1, "b":',
    '{"a": 01}',
    "{a: 1}",
    '[{"a": 1, "b": "x"}, {"a": "y"}, null]',
    ' [1, 2.5, "three", [4]] ',
    "[1, 2]",
    ...["[]", "{}", "", " ", "null", "7", '"text"', "text"],
  ]),
  "CAST(NULL AS STRING)",
];

const PATHS =
  "$ $.a $.a $.b $.c $.a.b $.a.c $.a.b[1] $.a[1] $[0] $[2] $[0].a $['a'] $.a[*] $.a[*].b $[*].a $[*] a $. $[-1]";

const SCHEMAS = [
  "a INT, b STRING",
  "a STRING, b DOUBLE, c FLOAT",
  "a BIGINT, b BOOLEAN",
  "b DATE, c TIMESTAMP",
  "c TIMESTAMP_NTZ",
  "a ARRAY<INT>, b INT",
  "a ARRAY<STRUCT<b: INT>>, `b c` ARRAY<ARRAY<SMALLINT>>",
  "STRUCT<a: STRUCT<b: ARRAY<STRING>, c: STRING>, b: BOOLEAN>",
  "a MAP<STRING, STRING>, b INT",
  "ARRAY<INT>",
  "ARRAY<STRING>",
  "ARRAY<STRUCT<a: INT, b: STRING>>",
];

const KEYS = [...quoted(["a", "b", "c", "b c"]), "CAST(NULL AS STRING)"];

export const JSON_HINTS: Hints = {
  get_json_object: { args: { 0: DOCUMENTS, 1: quoted([...PATHS.split(" "), "$['b c'][1][1]"]) } },
  json_tuple: { args: { 0: DOCUMENTS, 1: KEYS, 2: KEYS, 3: KEYS } },
  "json_array_length json_object_keys": { args: { 0: DOCUMENTS } },
  from_json: {
    onlyCalls: true,
    args: { 0: DOCUMENTS, 1: quoted(SCHEMAS), 2: DOCUMENTS.filter((text) => !text.includes('"a": null')) },
    calls: [
      ...Array(6).fill("from_json({0}, {const 1})"),
      "from_json({2}, 'MAP<STRING, STRING>')",
      "from_json({2}, 'MAP<STRING, INT>')",
    ],
  },
  to_json: {
    onlyCalls: true,
    calls: [
      "to_json({struct})",
      "to_json({array})",
      "to_json({map})",
      `to_json(named_struct('a"', {atomic}, 'b', {atomic}))`,
    ],
  },
};
