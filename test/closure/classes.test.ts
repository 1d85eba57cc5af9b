import { expect, test } from "vitest";
import { capture, knownClasses } from "#engine/closure/capture.js";
import { registerCellScope } from "#engine/closure/host.js";
import { encodeValues } from "#engine/values/value-codec.js";
import { cell, startWorker } from "./worker.js";

const { run, task, foreach } = startWorker();
const map = (fn) => capture(fn, "map");

class Point {
  constructor(public x) {}
  get double() {
    return 2 * this.x;
  }
}

test("an instance has its methods in a task and its own class on the driver", async () => {
  const [inTask, made] = await run((p) => [[p.double, p.constructor === Point], new Point(p.x + 1)], new Point(1));
  expect(inTask).toEqual([2, true]);
  expect(made).toStrictEqual(new Point(2));
  expect(await run((p) => p.double, new Point(4))).toBe(8);
});

test("a class keeps its closure, and a worker its definition, while nothing changes", async () => {
  const remember = () => {
    globalThis.firstPoint ??= Point;
    return globalThis.firstPoint === Point;
  };
  const [first, second] = [map(remember), map(remember)];
  expect(first.classes).toEqual(second.classes);
  const forget = first.classes.map(({ id }) => id);
  expect([await task([first]), await task([second]), await task([first], { forget })]).toEqual([
    [true],
    [true],
    [false],
  ]);
});

test("a superclass that no scope holds is found", async () => {
  const Derived = cell(
    1,
    `const mixin = (Base) => class extends Base { name() { return "mixed " + super.name() } };
     return class extends mixin(class { name() { return "base" } }) {}`,
  );
  expect(await run(() => new Derived().name())).toBe("mixed base");
});

test("statics have their current values, initialisers do not run again, and each task starts from them", async () => {
  const Config = cell(
    1,
    `let runs = 0;
     class Config { static rate = ++runs; static { runs++ } static next() { return [this.rate++, this.extra ??= this.rate] } }
     Config.rate = 10;
     Config.prototype.added = () => "added";
     return Config`,
  );
  const captured = map(() => [Config.next(), new Config().added()]);
  Config.rate = 20;
  for (const _ of [1, 2]) expect(await task([captured])).toEqual([[[10, 11], "added"]]);
  await expect(foreach(() => Config.next())).rejects.toThrow("changed Config,");
});

test("classes may refer to each other, to their own instances, and to computed keys", async () => {
  const $cell = { key: Symbol("area") };
  cell(
    1,
    `$cell.Shape = class Shape { static unit() { return new $cell.Square(1) } *[Symbol.iterator]() { yield 1 } };
     $cell.Square = class Square extends $cell.Shape {
       static ZERO = new Square(0);
       constructor(side) { super(); this.side = side }
       [$cell.key]() { return this.side ** 2 }
     };
     $cell.zero = $cell.Square.ZERO;`,
    $cell,
  );
  const steps = cell(
    2,
    `return [
       () => [$cell.zero, $cell.Shape.unit()],
       ([zero, unit]) => [zero === $cell.Square.ZERO, unit.constructor === $cell.Square, unit[$cell.key](), [...unit]],
     ]`,
    $cell,
  );
  expect(await task(steps.map(map))).toEqual([[true, true, 1, [1]]]);
});

test("a class and a function see the same object", async () => {
  const [END, state] = [{}, { n: 1 }];
  class List {
    next = END;
    n = state.n;
  }
  const fn = () => [END, Object.assign(state, { n: 2 }), new List()] as const;
  expect(await run(() => ((made) => [made[2].next === made[0], made[2].n])(fn()))).toEqual([true, 2]);
});

test("each operator sees a method's variables as they were at its own call", async () => {
  let factor = 2;
  class Scaled {
    get factor() {
      return factor;
    }
  }
  const first = map(() => new Scaled());
  factor = 3;
  const second = map((old) => [old.factor, new Scaled().factor, old instanceof Scaled, {} instanceof Scaled]);
  expect(await task([first, second])).toEqual([[2, 3, true, false]]);
});

test("a constructor function is a class too", async () => {
  const Dog = cell(
    1,
    `function Animal(name) { this.name = name }
     Animal.prototype.greet = function () { return this.name + " " + this.sound() };
     function Dog(name) { Animal.call(this, name) }
     Object.setPrototypeOf(Dog.prototype, Animal.prototype);
     Dog.prototype.sound = () => "barks";
     return Dog`,
  );
  const [greeting, dog] = await run((pet) => [pet.greet(), new Dog("b")], new Dog("a"));
  expect([greeting, dog instanceof Dog]).toEqual(["a barks", true]);
});

test("#private state works inside a task, and is refused by name where it would be lost", async () => {
  const [Account, Registry] = cell(
    1,
    "return [class Account { #balance = 5; read() { return this.#balance } }, class Registry { static #all = [] }]",
  );
  const bank = { account: new Account() };
  expect(await run(() => new Account().read())).toBe(5);
  expect(() => map(() => bank.account.read())).toThrow("bank.account is an Account, whose private #balance");
  await expect(run(() => [new Account()])).rejects.toThrow("record[0] is an Account, whose private #balance");
  expect(() => map(() => Registry)).toThrow("Registry has the private static field #all");
  expect(() => map(Account.prototype.read)).toThrow("uses #balance");
});

test("a method that is meant for the driver fails only if a task calls it", async () => {
  const sc = { [Symbol.for("kindling.driverOnly")]: "Only the driver runs jobs." };
  class Model {
    train() {
      return sc.parallelize([]);
    }
    predict() {
      return 1;
    }
  }
  const model = new Model();
  expect(await run(() => model.predict())).toBe(1);
  await expect(run(() => model.train())).rejects.toThrow("Only the driver runs jobs.");
});

test("an instance of a class declared inside the task cannot leave it", async () => {
  await expect(run(() => new (class Local {})())).rejects.toThrow("class Local, which was declared inside a task");
});

test("records from another process find their class by name, or fail", async () => {
  const stored = Buffer.from(encodeValues([cell(1, "return new (class Stored { x = 1 })()")]));
  const input = Buffer.from(stored.toString("latin1").replace(/[\w-]{8}\//, "earlier0/"), "latin1");
  const describe = map((record) => record.describe());
  await expect(task([describe], { input })).rejects.toThrow("class Stored, which is not defined here");

  registerCellScope(cell(2, "return { Stored: class Stored { describe() { return 'x is ' + this.x } } }"));
  expect(await task([describe], { input, extra: [knownClasses()] })).toEqual(["x is 1"]);
});
