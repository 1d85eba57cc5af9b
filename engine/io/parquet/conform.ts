// Gives a value of one file the form that its column has across all files.

import { isAllNull, placesOf, type StoredField, type StoredType } from "./types.js";
import { integer, timestampOf, type ValueStyle } from "./values.js";

type Conform = (value: unknown) => unknown;

function structConformer(own: readonly StoredField[], merged: readonly StoredField[], style: ValueStyle): Conform {
  const places = placesOf(own, merged);
  const getters = merged.map(({ name, type }, place) => {
    const field = own[places.indexOf(place)];
    const conform = field && conformer(field.type, type, style);
    return (struct: Record<string, unknown>) => [name, conform ? conform(struct[field.name]) : null];
  });
  return (struct) => Object.fromEntries(getters.map((get) => get(struct as Record<string, unknown>)));
}

function presentConformer(own: StoredType, merged: StoredType, style: ValueStyle): Conform {
  if (own.kind === "struct" && merged.kind === "struct") return structConformer(own.fields, merged.fields, style);
  if (own.kind === "list" && merged.kind === "list") {
    const element = conformer(own.element, merged.element, style);
    return (list) => (list as unknown[]).map(element);
  }
  if (own.kind === "map" && merged.kind === "map") {
    const key = conformer(own.key, merged.key, style);
    const value = conformer(own.value, merged.value, style);
    return (map) => new Map(Array.from(map as Map<unknown, unknown>, (entry) => [key(entry[0]), value(entry[1])]));
  }
  if (own.kind === "date" && merged.kind === "timestamp") return (date) => timestampOf(date as Date, style);
  if (merged.kind === "decimal" && style.decimals === "string") return String;
  if (merged.kind === "int64" || (merged.kind === "decimal" && merged.scale === 0)) {
    return (whole) => integer(BigInt(whole as number | bigint), style);
  }
  if (merged.kind === "double" || merged.kind === "decimal") {
    return (number) => {
      if (typeof number !== "bigint" || Number.isSafeInteger(Number(number))) return Number(number);
      throw new RangeError(`${number} has more digits than a number can hold, and other files give it fractions`);
    };
  }
  return (value) => value;
}

export function conformer(own: StoredType, merged: StoredType, style: ValueStyle): Conform {
  if (isAllNull(own)) return () => null;
  const conform = presentConformer(own, merged, style);
  return (value) => (value === null ? null : conform(value));
}
