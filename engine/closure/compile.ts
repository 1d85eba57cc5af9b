import { compileFunction, constants } from "node:vm";
import { Recent } from "../values/recent.js";
import { SUPERCLASS, type Unit } from "./format.js";
import { type Additions, type AdditionsCode, withAdditions } from "./optimise/additions.js";
import { STAND_INS } from "./optimise/intrinsics.js";
import { registerMarks } from "./optimise/line-marks.js";
import { SEPARATOR_FOR, separatorFor } from "./optimise/split.js";
import { mayHaveTwin, withTwin } from "./optimise/twins.js";

/** One set of a unit's variables, and the means to create the function that sees them. */
export interface Instance {
  bind(values: readonly unknown[]): void;
  create(superclass: unknown): object;
}

export type Factory = () => Instance;

/** V8 keeps what it has learnt about a function with its code, so reusing the code keeps tasks optimized. */
const compiled = new Recent<string, readonly Factory[]>(1000);

export function compileUnits(codeKey: string, units: readonly Unit[]): readonly Factory[] {
  return compiled.obtain(codeKey, () =>
    units.map((unit) => (unit.additions ? compileWithAdditions(unit, unit.additions) : compile(unit))),
  );
}

function compileWithAdditions(unit: Unit, { expression, keys }: AdditionsCode): Factory {
  const whole = compile(unit);
  let variant: Factory | undefined;
  return () => {
    const instance = whole();
    let bound: readonly unknown[] = [];
    const makeVariant = ({ name }: { name: string }): Additions => {
      variant ??= compile({ ...unit, expression });
      const { bind, create } = variant();
      bind(bound);
      return { fn: Object.defineProperty(create(undefined), "name", { value: name }) as Additions["fn"], keys };
    };
    return {
      bind(values: readonly unknown[]): void {
        bound = values;
        instance.bind(values);
      },
      create(superclass: unknown): object {
        const fn = instance.create(superclass) as { name: string };
        return withAdditions(fn, () => makeVariant(fn));
      },
    };
  };
}

function compile({ kind, expression, strict, names, standIns, file, line }: Unit): Factory {
  const body =
    (strict ? '"use strict";' : "") +
    names.map((name) => `var ${name};`).join("") +
    `return [($values) => { [${names.join()}] = $values; }, (${SUPERCLASS}) => ${expression}];`;
  registerMarks(expression, file, line);
  const instantiate = compileFunction(body, [SEPARATOR_FOR, ...standIns], {
    filename: file,
    lineOffset: line,
    importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  });
  const start = (): [Instance["bind"], (superclass?: unknown) => object] =>
    instantiate(separatorFor, ...standIns.map((name) => STAND_INS[name]));
  // V8 optimises a function that has one closure for that closure alone, and the next task would have to start again.
  if (kind === "function") start()[1]();
  return () => {
    const [bind, evaluate] = start();
    if (kind === "function" && mayHaveTwin(expression)) return { bind, create: () => withTwin(evaluate) };
    return { bind, create: kind === "method" ? () => onlyMember(evaluate()) : evaluate };
  };
}

function onlyMember(holder: object): object {
  const [{ value, get, set }] = Object.values(Object.getOwnPropertyDescriptors(holder));
  return value ?? get ?? set;
}
