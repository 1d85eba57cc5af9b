/**
 * A SELECT that is still being put together. Steps merge into it for as long as that keeps their meaning, so a chain
 * of them prints flat and joins stay side by side, where an optimiser can reorder them.
 *
 * Tables are named t0, t1... and columns c0, c1... No name of the user's is ever printed.
 */
import type { SortKey } from "../tree/index.js";
import { orderText } from "./clauses.js";

export interface Block {
  /** The text of each of the plan's columns. */
  readonly columns: readonly string[];
  readonly from: string;
  /** Whether `from` is a join, which needs parentheses on the right of another. */
  readonly isJoin?: boolean;
  readonly where: readonly string[];
  /**
   * The order that the rows are to have. SQL promises nothing of a subquery's order, so the keys, which are plain
   * columns, are carried outwards until a limit or the end of the query needs them.
   */
  readonly order: readonly SortKey<string>[];
  readonly limit?: { readonly count?: number; readonly offset: number };
  /** Whether it draws random numbers, so that merging anything into it could draw them again or for other rows. */
  readonly isRandom?: boolean;
}

/** What only the SELECT that ends a block can have. */
export interface Ending {
  /** Such as "DISTINCT". */
  readonly modifier?: string;
  /** What follows WHERE. */
  readonly grouping?: string;
  /** Whether ORDER BY is printed even without a limit. */
  readonly sorted?: boolean;
}

export function isPlainColumn(text: string): boolean {
  return /^t\d+\.c\d+$/.test(text);
}

export function columnNames(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `c${index}`);
}

export function selectText(block: Block, { modifier, grouping, sorted }: Ending = {}): string {
  const { columns, from, where, order, limit } = block;
  // SQL has no SELECT without columns.
  const items = (columns.length === 0 ? ["1"] : columns).map((text, index) => `${text} AS c${index}`);
  const clauses = [
    `SELECT ${modifier === undefined ? "" : `${modifier} `}${items.join(", ")} FROM ${from}`,
    where.length > 0 && `WHERE ${where.join(" AND ")}`,
    grouping,
    order.length > 0 && (sorted || limit) && `ORDER BY ${orderText(order)}`,
    limit?.count !== undefined && `LIMIT ${limit.count}`,
    limit?.offset && `OFFSET ${limit.offset}`,
  ];
  return clauses.filter(Boolean).join(" ");
}

/** A finished SELECT, whose first `width` columns are the plan's and whose others are keys of its order. */
export interface Table {
  readonly text: string;
  readonly width: number;
  readonly order: readonly SortKey<number>[];
}

export function finish(block: Block, ending: Ending = {}): Table {
  const columns = [...block.columns];
  const positionOf = (key: string): number => (columns.includes(key) ? columns.indexOf(key) : columns.push(key) - 1);
  const order = ending.sorted ? [] : block.order.map((key) => ({ ...key, expression: positionOf(key.expression) }));
  return { text: `(${selectText({ ...block, columns }, ending)})`, width: block.columns.length, order };
}

/** Gives out the names of tables within one query. */
export class Blocks {
  private count = 0;

  newName(): string {
    return `t${this.count++}`;
  }

  /** A block that reads a table whose columns are named c0, c1... */
  read({ text, width, order }: Table): Block {
    const name = this.newName();
    return {
      columns: columnNames(width).map((column) => `${name}.${column}`),
      from: `${text} AS ${name}`,
      where: [],
      order: order.map((key) => ({ ...key, expression: `${name}.c${key.expression}` })),
    };
  }

  /** A block that reads anything that may follow FROM, and takes its columns by position. */
  readSource(text: string, width: number): Block {
    const block = this.read({ text, width, order: [] });
    return width === 0 ? block : { ...block, from: `${block.from}(${columnNames(width).join(", ")})` };
  }

  /** Ends the block, and starts another over its result. */
  wrap(block: Block, ending?: Ending): Block {
    return this.read(finish(block, ending));
  }

  /** The block, or one over it if nothing more can merge into it. */
  open(block: Block): Block {
    return block.limit !== undefined || block.isRandom ? this.wrap(block) : block;
  }

  /** Makes plain columns of the keys. In GROUP BY and ORDER BY, a number would mean a position. */
  withKeys(block: Block, keys: readonly string[]): { block: Block; keys: readonly string[] } {
    if (keys.every(isPlainColumn)) return { block, keys };
    const width = block.columns.length;
    const distinct = [...new Set(keys)];
    const { columns, ...wrapped } = this.wrap({ ...block, columns: [...block.columns, ...distinct] });
    return {
      block: { ...wrapped, columns: columns.slice(0, width) },
      keys: keys.map((key) => columns[width + distinct.indexOf(key)]),
    };
  }
}
