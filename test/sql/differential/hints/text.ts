import { quoted, TEXTS } from "../values.js";
import type { Hints } from "./hint.js";

const list = (text: string) => text.split(" ");
const NULL = "CAST(NULL AS STRING)";
const texts = (values: readonly string[]) => [...quoted(values), NULL];

/** Spark overflows on the least int. */
const POSITIONS = list("0 1 2 3 7 -1 -2 -3 -7 100 -100 2147483647 -2147483647 int(NULL)");
const PARTS = texts(["", " ", "a", "an", "ana", "X", ",", "l", "é", "😀", "::", "ab"]);
const WHOLES = texts([...TEXTS, "a:::b::c", "a,ab,,é", "😀a😀", "\u00a0a\u00a0", "aaa"]);
const CASED = texts([...TEXTS, ...list("ßa ǆa ŉ ﬁx ᾳ ᾲ ᾷ ΐ ΑΣ ΑΣ.Α Α'Σ ΑΣΣ Σ აბ ǰ"), "ΟΔΟΣ ΟΔΟΣ, İ  éa a-b 1A"]);
const LIKE_PATTERNS = texts(
  String.raw`% _ a% %a %an% a_c ABC h_llo a_b %\%% %\_% %\\ a\b a\ a%b%c %ß% %ς i̇% %/%%`.split(" ").concat(""),
);

const SEARCHED = texts([
  ...["", "a", "abc", "ABC", "aab", "banana", "a1b22c333", "  two  words ", "Doe, Jo", "x.y.z", "1.500", "10kg 20m"],
  ...["abc\n", "abc\r\n", "a\nb", "a \u2028", "12\n\n", "a\vb", "héllo wörld", "a😀b", "K", "[a]-\\$", "id=42;k=v"],
]);
const REGEXES = quoted(
  String.raw`a . \d+ \w+ \s+ \S+ \W [a-c]+ [^a-c] (a)(b)? (a)|(b) (an)+ a.*?a ^a c$ ^(.*)$ (\d+)$ \s+$ ^\s+|\s+$ [^b]+$ \.0*$
(\w+),\s(\w+) (?i)(k|é|abc) (?s)a.b \bw\w* \Bb \p{L}+ \P{L} \p{Lu} \p{Alpha}{2,3} [\p{Punct}\d] [\]\[-] []a] [a[x-z]] \Q.y\E \.
\x41|\u00e9|\x{1F600} (?<n>\d)\d* (\d+)(?=m) (?<==)(\w+) b* (a*)b \h \v c\z c\Z (^|\.)y(\.|$) (?:a|ab)(c|bc)? , \\ \p{IsLatin}+
^(?!a).*c$ ^(?=.*\d)(?!.*c$)\w ( [a a** \y (?!a)b (a)\1 a++`.split(/\s/),
);

const URLS = texts([
  ...list(
    "http://a.com https://u:p@www.a-b.com:8080/x/y.html?k=1&q=a%20b&k=2#top /x?k= mailto:a@b.c?k=1#f ftp://a_b/c",
  ),
  ...list(
    "http://[::1]:80/ http://1.2.3.4/ http://1.2.3/ http://é.com/é file:///tmp/a //a.com a/b:c a:b http:// http:",
  ),
  ...["", "http://a.com/a b", "http://a.com/%zz", "http://a.com?k=[1]", "http://a.com/[1]", "a#b#c", "http://a.com:x/"],
]);

const formats = (type: string, specifiers: string) =>
  list(specifiers).map((specifier) => `format_string('<${specifier}>', {${type}})`);

export const TEXT_HINTS: Hints = {
  "repeat space lpad rpad": { tame: true },
  "instr contains startswith endswith replace btrim": { args: { 0: WHOLES, 1: PARTS } },
  "substring_index split_part": { args: { 0: WHOLES, 1: PARTS, 2: POSITIONS } },
  substring: { args: { 1: POSITIONS } },
  // For a threshold that is NULL, Spark's generated code and its interpreter disagree.
  levenshtein: { args: { 2: list("0 1 3 100 -1") } },
  "locate find_in_set": { args: { 0: PARTS, 1: WHOLES } },
  translate: { args: { 0: WHOLES, 1: PARTS, 2: PARTS } },
  trim: {
    args: { 0: WHOLES, 1: PARTS },
    calls: ["BOTH", "LEADING", "TRAILING"].map((side) => `trim(${side} {1} FROM {0})`),
  },
  "upper lower initcap": { args: { 0: CASED } },
  concat: { calls: ["({string} || {atomic})", "concat({array<int>}, {array<double>})", "concat({binary}, {binary})"] },
  concat_ws: { calls: ["concat_ws({string}, {string}, {array<string>}, {int})", "concat_ws('-', {array<int>})"] },
  mask: { args: { 1: texts(["Q"]), 2: texts(["q"]), 3: texts(["é"]), 4: texts(["*"]) } },
  "like ilike": {
    onlyCalls: true,
    args: { 0: WHOLES, 1: LIKE_PATTERNS },
    calls: ["LIKE", "ILIKE"].flatMap((operator) => [
      `({0} ${operator} {1})`,
      `({0} ${operator} {const 1})`,
      `({0} NOT ${operator} {const 1} ESCAPE '/')`,
    ]),
  },
  "rlike regexp_substr regexp_count regexp_instr": { args: { 0: SEARCHED, 1: REGEXES } },
  "regexp_extract regexp_extract_all": { args: { 0: SEARCHED, 1: REGEXES, 2: list("0 0 0 1 2") } },
  regexp_replace: {
    args: { 0: SEARCHED, 1: REGEXES, 2: quoted(["", "", "-", "<$0>", "$2 $1", "$10", "\\$\\\\1", "$"]), 3: ["1"] },
  },
  split: { args: { 0: SEARCHED, 1: [...REGEXES, "''", "''", "','"], 2: list("-1 0 1 2 3 100") } },
  str_to_map: {
    args: { 0: texts(["a:1,b:2", "", "a", "a:1:2,b:", "a=1;b=2", "a:1,a:2"]), 1: ["','", "'[;,]'"], 2: ["':'", "'='"] },
  },
  format_number: { args: { 1: list("0 0 1 2 2 3 6 20 -1") } },
  format_string: {
    onlyCalls: true,
    calls: [
      ...formats("string", "%s %8s %-8s %.2s"),
      ...formats("numeric", "%s"),
      ...formats("boolean", "%s %6b"),
      ...formats("integral", "%d %5d %-5d %05d %+,d %,012d %x %X %020x"),
      ...formats("double", "%f %.2f %.0f %10.3f %+08.1f %,.2f %.20f"),
      ...formats("float", "%.3f"),
      "printf('%2$s %1$d%% %s%n', {int}, {string})",
    ],
  },
  soundex: { args: { 0: texts([...TEXTS, ...list("Robert Tymczak Pfister Ashcraft Hwh lloyd b-b")]) } },
  base64: { calls: ["base64(repeat({string}, 19))"] },
  unbase64: {
    args: { 0: texts(["", "YQ==", "YQ", "YR==", "YWI=", "YWJj", "YW\r\nJj!", "Y", "YQ=", "YQ==YQ==", "/+8="]) },
  },
  encode: { args: { 1: ["'UTF-8'", "'utf-8'"] } },
  decode: { onlyCalls: true, calls: ["decode({binary}, 'UTF-8')"] },
  sha2: { args: { 1: list("256 256 0 1") } },
  "hash xxhash64": { calls: ["hash(repeat({string}, 7))", "xxhash64(repeat({string}, 7))"] },
  url_encode: { args: { 0: texts([...TEXTS, "a+b*c~d-_.!'()/%20"]) } },
  "url_decode try_url_decode": { args: { 0: texts([...TEXTS, "a+b%2B%c3%A9", "%", "%4", "%zz", "%00"]) } },
  "parse_url try_parse_url": {
    args: {
      0: URLS,
      1: quoted(list("HOST PATH QUERY QUERY REF PROTOCOL FILE AUTHORITY USERINFO host")),
      2: ["'k'", "'q'"],
    },
  },
};
