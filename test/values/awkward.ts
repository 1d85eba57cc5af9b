// Records with state that a careless copy would lose. Each maker takes nothing from outside, so a task can run it.

const S = Symbol.for("s");

/** For each kind, what makes one from a number, and what reads the number back, perhaps by changing the record. */
export const AWKWARD = {
  hole: [(n) => Object.assign(new Array(3), { 1: n }), (r) => (0 in r || 2 in r ? -1 : r[1])],
  longHoles: [(n) => Object.assign(new Array(40), { 7: n }), (r) => r.reduce((sum, x) => sum + x, 0)],
  match: [(n) => `x ${n}=`.match(/(?<n>\d+)=/), (r) => Number(r.groups.n) + r.index - 2],
  namedOnNumbers: [(n) => Object.assign([0.5, 1], { n }), (r) => r.n],
  hiddenOnArray: [(n) => Object.defineProperty(["a"], "n", { value: n }), (r) => r.n + Object.keys(r).length - 1],
  namedOnTyped: [(n) => Object.assign(new Float64Array(2), { shape: [n] }), (r) => r.shape[0]],
  namedOnBuffer: [(n) => Object.assign(Buffer.from("ab"), { n }), (r) => r.n],
  namedOnDate: [(n) => Object.assign(new Date(5), { n }), (r) => r.n + r.getTime() - 5],
  symbolKey: [(n) => ({ a: 1, [S]: n }), (r) => r[S]],
  symbolOnArray: [(n) => Object.assign([1], { [S]: n }), (r) => r[S]],
  symbolOnError: [(n) => Object.assign(new RangeError("e"), { [S]: n, stack: "" }), (r) => r[S]],
  hiddenKey: [(n) => Object.defineProperty({ a: 1 }, "n", { value: n }), (r) => r.n + Object.keys(r).length - 1],
  nullPrototype: [(n) => Object.assign(Object.create(null), { n }), (r) => ("toString" in r ? -1 : r.n)],
  sharedInList: [
    (n) => {
      const best = { n };
      return { all: [{ n: 0 }, best], best };
    },
    (r) => r.all[r.all.indexOf(r.best)].n,
  ],
  sharedRows: [(n) => new Array(30).fill([n]), (r) => (r[0] === r[29] ? r[0][0] : -1)],
  sharedWithSet: [
    (n) => {
      const part = [n];
      return [part, new Set([part])];
    },
    (r) => (r[1].has(r[0]) ? r[0][0] : -1),
  ],
  sharedDate: [(n) => new Array(2).fill(new Date(n)), (r) => (r[0] === r[1] ? r[0].getTime() : -1)],
  cycle: [
    (n) => {
      const node = { n, links: new Map() };
      node.links.set("self", node);
      return node;
    },
    (r) => (r.links.get("self") === r ? r.n : -1),
  ],
  overlappingViews: [
    (n) => {
      const all = Int32Array.of(0, 0, 0, n, 0);
      return { left: all.subarray(1, 4), right: all.subarray(3) };
    },
    (r) => {
      r.left[2]++;
      return --r.right[0] + r.left[2] - r.right[0];
    },
  ],
  viewAndBuffer: [
    (n) => {
      const view = new Float64Array(new ArrayBuffer(24), 8, 1).fill(n);
      return [view, view.buffer];
    },
    (r) => (r[0].buffer === r[1] ? new Float64Array(r[1])[1] : -1),
  ],
  getter: [
    (n) => ({
      half: n / 2,
      get n() {
        return 2 * this.half;
      },
    }),
    (r) => r.n,
  ],
};
