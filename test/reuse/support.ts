import { afterAll, afterEach, beforeAll, beforeEach } from "vitest";
import { SparkContext, SparkSession } from "#engine/index.js";

/** Takes a few milliseconds for each call, with no clock, so that work which uses it is repeatable. */
export function grind(x, rounds = 400_000) {
  let hash = x;
  for (let i = 0; i < rounds; i++) hash = (Math.imul(hash, 31) + i) | 0;
  return hash;
}

/** One context for a file, emptied between tests, with a log of what it computed and reused. */
export function useContext(settings) {
  const session = { sc: null, spark: null, events: [] };
  beforeAll(() => {
    session.sc = new SparkContext(typeof settings === "function" ? settings() : settings);
    session.spark = new SparkSession(session.sc);
    session.sc.driver.subscribe((event) => session.events.push(event));
  });
  beforeEach(() => session.events.splice(0));
  afterEach(async () => {
    const { driver } = session.sc;
    await Promise.all(driver.catalog.list().map(({ id }) => driver.catalog.unpersist(id, null)));
    await driver.reuse.dropAll();
  });
  afterAll(() => session.sc.stop());

  /** Runs an action, and gives its value with the ids of the RDDs that tasks computed and what was reused. */
  session.watch = async (action) => {
    session.events.splice(0);
    const value = await action();
    const of = (type) => session.events.filter((event) => event.type === type);
    const computed = new Set(of("taskEnded").flatMap(({ metrics }) => metrics?.computed.map(({ rdd }) => rdd) ?? []));
    return {
      value,
      computed,
      tasks: of("taskEnded").length,
      reused: of("workReused").map(({ what }) => what),
      prevented: of("reusePrevented"),
    };
  };
  session.automatic = () => session.sc.driver.catalog.list().filter(({ owner }) => owner === "kindling");
  return session;
}
