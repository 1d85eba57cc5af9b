/** Turns each plan into a block, from the blocks of its inputs. */
import {
  attributesOf,
  expressionKey,
  idsOf,
  type Plan,
  type PlanOf,
  type Typed,
  type TypedCall,
  type TypedWindow,
  variesByRow,
  windowKeys,
} from "../tree/index.js";
import { BIGINT, DOUBLE, unsupported } from "../types/index.js";
import { type Block, Blocks, finish, isPlainColumn, selectText, type Table } from "./block.js";
import type { Dialect } from "./dialect.js";
import { withDraws } from "./draws.js";
import { type Names, printExpression, type Setting, type Use, withNames } from "./expressions.js";
import type { Survey } from "./survey.js";

/** A column whose text is longer than this is computed once, in a subquery, before an expression uses it. */
const LONGEST_INLINED = 400;
/** The longest text that is printed, in characters. */
export const MAX_PRINTED_LENGTH = 50_000_000;

const NO_NAMES: Names = ({ name }) => {
  throw new Error(`The column ${name} is not in scope`);
};

export class Printer {
  private readonly blocks = new Blocks();
  /** The plans that are read more than once, each of which is a table of the WITH clause. */
  private readonly shared = new Map<Plan, Table>();
  private readonly definitions: string[] = [];

  constructor(
    private readonly dialect: Dialect,
    private readonly survey: Survey,
    private readonly numbered: ReadonlySet<Plan> = new Set(),
  ) {}

  print(plan: Plan): string {
    const query = selectText(this.block(plan, NO_NAMES), { sorted: true });
    return this.definitions.length === 0 ? query : `WITH ${this.definitions.join(", ")} ${query}`;
  }

  private block(plan: Plan, outer: Names): Block {
    const source = this.survey.sources.get(plan);
    if (source !== undefined) return this.readSource(plan, source);
    if (!this.survey.shared.has(plan)) {
      const block = this.build(plan, outer);
      if (block.from.length > MAX_PRINTED_LENGTH) throw unsupported("A query as large as this");
      return block;
    }
    if (!this.shared.has(plan)) {
      const table = finish(this.build(plan, NO_NAMES));
      // No table of a backend's has such a name.
      const name = `_shared_${this.blocks.newName()}`;
      this.definitions.push(`${name} AS ${table.text}`);
      this.shared.set(plan, { ...table, text: name });
    }
    return this.blocks.read(this.shared.get(plan) as Table);
  }

  private readSource(plan: Plan, source: string): Block {
    const width = plan.output.length;
    if (!this.numbered.has(plan)) return this.blocks.readSource(source, width);
    const read = this.blocks.readSource(source, width + 1);
    const order = [{ expression: read.columns[width], descending: false, nullsFirst: true }];
    return { ...read, columns: read.columns.slice(0, width), order };
  }

  private build(plan: Plan, outer: Names): Block {
    switch (plan.kind) {
      case "relation":
      case "udf":
        throw new Error(`The backend gave no source for a plan of the kind ${plan.kind}`);
      case "values":
        return this.values(plan);
      case "range": {
        const numbers = [plan.start, plan.end, plan.step].map((value) => this.dialect.literal({ type: BIGINT, value }));
        return this.blocks.readSource(`range(${numbers.join(", ")})`, 1);
      }
      case "join":
        return this.join(plan, outer);
      case "setOperation":
        return this.setOperation(plan, outer);
      default:
        return this.step(plan, this.block(plan.inputs[0], outer), outer);
    }
  }

  private step(plan: Plan, input: Block, outer: Names): Block {
    const { blocks, dialect } = this;
    const [below] = plan.inputs;
    const over = (expressions: readonly Typed[], from = input): [Block, string[]] => {
      const use = { isCondition: plan.kind === "filter" };
      const { block, drawn } = withDraws(expressions, this.readyFor(expressions, from, below), below, {
        dialect,
        blocks,
      });
      return [block, this.texts(expressions, withNames(outer, below.output, block.columns), { drawn }, use)];
    };
    switch (plan.kind) {
      case "project": {
        // Columns that only pass through need nothing of the block, unless a random one would be drawn twice.
        const computing = plan.expressions.filter(({ kind }) => kind !== "reference");
        const ready = computing.length === 0 && !input.isRandom ? input : this.readyFor(computing, input, below);
        const { block, drawn } = withDraws(computing, ready, below, { dialect, blocks });
        const columns = this.texts(plan.expressions, withNames(outer, below.output, block.columns), { drawn });
        return { ...block, columns, isRandom: computing.some(variesByRow) };
      }
      case "filter": {
        const [block, [condition]] = over([plan.condition]);
        return { ...block, where: [...block.where, condition], isRandom: variesByRow(plan.condition) };
      }
      case "sort": {
        const expressions = plan.keys.map((key) => key.expression);
        const [unsorted, texts] = over(expressions);
        const sortable = texts.map((text, index) => dialect.sortKey(text, expressions[index].type));
        const { block, keys } = blocks.withKeys({ ...unsorted, order: [] }, sortable);
        return { ...block, order: plan.keys.map((key, index) => ({ ...key, expression: keys[index] })) };
      }
      case "limit": {
        const followsOffset = input.limit !== undefined && input.limit.count === undefined && plan.offset === 0;
        if (followsOffset) return { ...input, limit: { ...input.limit, count: plan.count } };
        return { ...blocks.open(input), limit: { count: plan.count, offset: plan.offset } };
      }
      case "window": {
        // DuckDB sorts a window by no expression that may raise an error, so the keys become columns first.
        const keys = (plan.calls as TypedCall[]).flatMap(({ over }) => windowKeys(over as TypedWindow));
        const { block, keys: columns } = blocks.withKeys(...over(keys, this.readyFor(plan.calls, input, below)));
        const known = new Map(keys.map((key, index) => [key, columns[index]]));

        const calls = this.texts(plan.calls, withNames(outer, below.output, block.columns), {
          order: block.order,
          known,
        });
        return blocks.wrap({ ...block, columns: [...block.columns, ...calls] });
      }
      case "generate": {
        // Sorting afterwards would shuffle the rows that come from one row.
        const [block, [generator]] = over([plan.generator], this.sorted(input));
        return dialect.generate(block, generator, plan, blocks);
      }
      case "distinct": {
        if (plan.keys === undefined) {
          return this.asGrouped(blocks.wrap({ ...blocks.open(input), order: [] }, { modifier: "DISTINCT" }), plan);
        }
        if (plan.keys.length === 0) return { ...blocks.open(input), limit: { count: 1, offset: 0 } };
        const { block, keys } = blocks.withKeys(...over(plan.keys));
        return this.asGrouped(dialect.firstOfEach(block, keys, blocks), plan, attributesOf(plan.keys));
      }
      case "sample": {
        const block = dialect.withDraws(blocks.open(input), [plan.seed], below, blocks);
        const [draw, from, to] = [block.columns.at(-1), this.double(plan.from), this.double(plan.to)];
        return { ...block, columns: block.columns.slice(0, -1), where: [`(${draw} >= ${from} AND ${draw} < ${to})`] };
      }
      default:
        return this.aggregate(plan as PlanOf<"aggregate">, input, outer);
    }
  }

  /** The plan's columns, of which `keys` are what the rows were grouped by. */
  private asGrouped(block: Block, { output }: Plan, keys = output): Block {
    const grouped = idsOf(keys);
    const columns = output.map(({ id, type }, index) =>
      grouped.has(id) ? this.dialect.groupedValue(block.columns[index], type) : block.columns[index],
    );
    return { ...block, columns };
  }

  private double(value: number): string {
    return this.dialect.literal({ type: DOUBLE, value });
  }

  private texts(
    expressions: readonly Typed[],
    names: Names,
    more?: Pick<Setting, "order" | "known" | "drawn">,
    use?: Use,
  ): string[] {
    const setting = {
      dialect: this.dialect,
      names,
      ...more,
      subquery: (plan: Plan, outer: Names) => selectText(this.block(plan, outer)),
      newName: () => `_${this.blocks.newName()}`,
    };
    return expressions.map((expression) => printExpression(expression, setting, use));
  }

  /** A block of the plan's rows whose columns the expressions may use as often as they like. */
  private readyFor(expressions: readonly Typed[], input: Block, plan: Plan): Block {
    const block = this.blocks.open(input);
    const used = idsOf(attributesOf(expressions));
    const isCostly = (text: string): boolean => text.length > LONGEST_INLINED || text.includes("(SELECT ");
    const needsWrap = plan.output.some(({ id }, index) => used.has(id) && isCostly(block.columns[index]));
    return needsWrap ? this.blocks.wrap(block) : block;
  }

  /** The rows sorted now, for a step that keeps the order in which they arrive. */
  private sorted(block: Block): Block {
    return block.order.length === 0 ? block : this.blocks.wrap(block, { sorted: true });
  }

  private values({ rows, output }: PlanOf<"values">): Block {
    if (rows.length === 1 && output.length === 0) return this.blocks.readSource("(SELECT 1)", 0);
    const texts = rows.map((row) => this.texts(row, NO_NAMES));
    const types = output.map(({ type }) => type);
    return this.dialect.values(texts, types, this.blocks);
  }

  private aggregate(plan: PlanOf<"aggregate">, input: Block, outer: Names): Block {
    const { blocks, dialect } = this;
    const [below] = plan.inputs;
    // Spark's aggregates see rows in the order of their input. DuckDB's are told the order.
    const arriving = dialect.name === "spark" ? this.sorted(input) : input;
    const rows = this.readyFor([...plan.keys, ...plan.aggregates], arriving, below);
    const keyTexts = this.texts(plan.keys, withNames(outer, below.output, rows.columns));
    // Two keys may be one column, and yet belong to different sets.
    const areApart = plan.sets === undefined || new Set(keyTexts).size === keyTexts.length;
    const { block, keys } = blocks.withKeys(
      rows,
      areApart ? keyTexts : keyTexts.map((text, index) => `${"(".repeat(index + 1)}${text}${")".repeat(index + 1)}`),
    );

    const names = withNames(outer, below.output, block.columns);
    const isUsed = (position: number): boolean => plan.sets?.some((set) => set.includes(position)) ?? true;
    const shown = keys.map((key, position) =>
      isUsed(position) ? key : dialect.literal({ type: plan.keys[position].type, value: null }),
    );
    const aggregates = plan.aggregates.map((call) => {
      if (call.kind !== "grouping") return this.texts([call], names, { order: block.order })[0];
      const position = plan.keys.findIndex((other) => expressionKey(other) === expressionKey(call.key));
      return `CAST(${isUsed(position) ? `grouping(${keys[position]})` : "1"} AS TINYINT)`;
    });
    const sets = plan.sets?.map((set) => `(${set.map((position) => keys[position]).join(", ")})`).join(", ");

    const list = sets === undefined ? keys.join(", ") : `GROUPING SETS (${sets})${dialect.afterGroupingSets}`;
    // Without keys, only an aggregate makes one row of many.
    const columns = [...shown, ...aggregates, ...(list === "" && aggregates.length === 0 ? ["count(*)"] : [])];
    const grouped = blocks.wrap({ ...block, columns, order: [] }, { grouping: list && `GROUP BY ${list}` });
    return this.asGrouped(grouped, plan, plan.output.slice(0, keys.length));
  }

  private join(plan: PlanOf<"join">, outer: Names): Block {
    const { blocks } = this;
    const { type, condition, lateral, inputs } = plan;
    const conditions = condition === undefined ? [] : [condition];
    /** A side that may be filled with NULLs, or whose rows only decide, must be filtered and computed beforehand. */
    const side = (input: Plan, names: Names, isOuter: boolean): Block => {
      const block = { ...this.readyFor(conditions, this.block(input, names), input), order: [] };
      const isBare = block.where.length === 0 && block.columns.every(isPlainColumn);
      return isOuter && !isBare ? blocks.wrap(block) : block;
    };
    const left = side(inputs[0], outer, type === "right" || type === "full");
    const withLeft = withNames(outer, inputs[0].output, left.columns);
    const right = lateral
      ? blocks.wrap(this.block(inputs[1], withLeft))
      : side(inputs[1], outer, type !== "inner" && type !== "right");

    const [on] = this.texts(conditions, withNames(withLeft, inputs[1].output, right.columns), undefined, {
      isCondition: true,
    });
    const isFilter = type === "semi" || type === "anti";
    const isCross = type === "inner" && on === undefined;
    const keyword = isCross ? "CROSS" : (isFilter ? this.dialect.semiJoinPrefix : "") + type.toUpperCase();
    const table = lateral ? `LATERAL ${right.from}` : right.isJoin ? `(${right.from})` : right.from;
    return {
      columns: isFilter ? left.columns : [...left.columns, ...right.columns],
      from: `${left.from} ${keyword} JOIN ${table}${isCross ? "" : ` ON ${on ?? "TRUE"}`}`,
      isJoin: true,
      where: [...left.where, ...right.where],
      order: [],
    };
  }

  private setOperation(plan: PlanOf<"setOperation">, outer: Names): Block {
    const { operator, all } = plan;
    const isConcatenation = operator === "union" && all;
    /** A chain of `union` calls prints as one list. */
    const partsOf = (part: Plan): readonly Plan[] => {
      const isSame = part.kind === "setOperation" && part.operator === "union" && part.all && isConcatenation;
      const isOwnTable = this.survey.sources.has(part) || this.survey.shared.has(part);
      return isSame && !isOwnTable ? part.inputs.flatMap(partsOf) : [part];
    };
    const parts = plan.inputs
      .flatMap(partsOf)
      .map((part) => selectText(this.block(part, outer), { sorted: isConcatenation }));
    const text = `((${parts.join(`) ${operator.toUpperCase()}${all ? " ALL" : ""} (`)}))`;
    return this.asGrouped(
      this.blocks.read({ text, width: plan.output.length, order: [] }),
      plan,
      all ? [] : plan.output,
    );
  }
}
