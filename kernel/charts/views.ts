// biome-ignore lint/suspicious/noExplicitAny: a user's spec is checked by Vega-Lite, not by its type
export type UserSpec = Record<string, any>;

/** A Vega-Lite spec, and each spec that is layered, stacked or repeated inside it. */
export function viewsOf(spec: UserSpec): UserSpec[] {
  const children = [spec.layer, spec.concat, spec.hconcat, spec.vconcat, spec.spec].flat().filter(isObject);
  return [spec, ...children.flatMap(viewsOf)];
}

/** Whatever in a spec has a `data` of its own: its views, and the tables that they look values up in. */
export function dataHoldersOf(spec: UserSpec): UserSpec[] {
  const lookups = viewsOf(spec).flatMap((view) => transformsOf(view).map(({ from }) => from));
  return [...viewsOf(spec), ...lookups].filter((holder) => isObject(holder?.data));
}

export function transformsOf(view: UserSpec): UserSpec[] {
  return [view.transform].flat().filter(isObject);
}

export function isObject(value: unknown): value is UserSpec {
  return typeof value === "object" && value !== null;
}
