// The panel's content as a function of its state. Every string becomes a text node.

import { h, type VirtualElement } from "@lumino/virtualdom";
import type {
  AdviceItem,
  CacheItem,
  EvictionItem,
  JobItem,
  Meter,
  PanelCommand,
  PanelState,
  Place,
  StaleItem,
} from "../../kernel/panel-messages.js";
import type { Row, SteadyState } from "./steady.js";

export interface Actions {
  send(command: PanelCommand): void;
  reveal(place: Place): void;
}

const NOTES = {
  absent: "Open a notebook or console that uses the Kindling kernel to see its cache here.",
  waiting: "Waiting for the kernel…",
};

const TAG_HELP = {
  automatic: "Kindling keeps this unasked, to save repeating its work. It gives way to the caches that you ask for.",
  stale: "It was made from something that has changed since.",
};

export function panelView(
  state: SteadyState | keyof typeof NOTES,
  notebook: string,
  actions: Actions,
): VirtualElement[] {
  if (typeof state === "string") return [header(notebook, null), note(NOTES[state])];
  const { more } = state;
  const items = <T>(
    list: readonly T[],
    view: (item: T, actions: Actions) => VirtualElement,
    leftOut = 0,
  ): VirtualElement[] => [
    ...list.map((item) => view(item, actions)),
    ...(leftOut > 0 ? [h.li({ key: "more" }, muted(`and ${leftOut.toLocaleString("en-US")} more`))] : []),
  ];
  return [
    header(notebook, state),
    section(
      "Cache",
      items(state.caches, cacheView, more.caches),
      "Nothing is persisted. Call cache() on an RDD, then run an action.",
    ),
    ...(state.stale.length > 0 ? [section("Stale", items(state.stale, staleView, more.stale), "")] : []),
    section("Executors", items(state.executors, executorView), "They start with the first job."),
    section("Advice", items(state.advice, adviceView, more.advice), "Nothing to change."),
    section("Evictions", items(state.evictions, evictionView, more.evictions), "None so far."),
    // Last, so that no button moves under the pointer when a job starts or ends.
    section("Jobs", items(state.jobs, jobView, more.jobs), "None is running."),
  ];
}

function header(notebook: string, state: PanelState | null): VirtualElement {
  const link = state?.uiUrl ? h.a({ href: state.uiUrl, target: "_blank", rel: "noopener" }, "Spark UI") : null;
  return h.header(row(name(notebook || "Kindling"), link ?? muted(state?.master ?? "")));
}

function section(title: string, items: VirtualElement[], whenEmpty: string): VirtualElement {
  return h.section({ dataset: { section: title } }, h.h2(title), items.length > 0 ? h.ul(items) : note(whenEmpty));
}

function cacheView(cache: Row<CacheItem>, actions: Actions): VirtualElement {
  const unpersist = cache.gone
    ? pressed("Unpersisted")
    : button("Unpersist", cache.label, () => actions.send({ type: "unpersist", rdd: cache.rdd }));
  return h.li(
    { key: `${cache.rdd}`, className: cache.gone ? "kd-gone" : "" },
    row(link(cache.label, cache.place, actions, "kd-name"), h.span(cache.value)),
    bar(cache),
    muted(cache.partitions),
    cache.use ? muted(cache.use) : null,
    row(h.div(kindOf(cache)), cache.recomputable ? unpersist : muted("checkpoint")),
  );
}

function kindOf({ automatic, stale, level }: CacheItem): (VirtualElement | null)[] {
  return [
    automatic ? tag("automatic", TAG_HELP.automatic) : h.span({ className: "kd-muted" }, level),
    stale ? tag("stale", TAG_HELP.stale) : null,
  ];
}

function staleView({ text, cells }: StaleItem, actions: Actions): VirtualElement {
  const links = cells.flatMap((cell, index) => [index === 0 ? "Go to " : ", ", link(cell.text, cell, actions)]);
  return h.li({ className: "kd-advice" }, h.div(text), h.div({ className: "kd-muted" }, links));
}

function executorView(executor: Meter): VirtualElement {
  return h.li(meter(executor));
}

/** The section grows upwards as stages come and go, so Cancel stays still only in the last line. */
function jobView(job: Row<JobItem>, actions: Actions): VirtualElement {
  const cancel = job.gone
    ? pressed("Ended")
    : button("Cancel", job.label, () => actions.send({ type: "cancel", job: job.id }));
  return h.li(
    { key: job.key, className: job.gone ? "kd-gone" : "" },
    row(link(job.label, job.place, actions, "kd-name"), h.span(job.elapsed)),
    h.div(job.stages.flatMap(meter)),
    row(muted(job.note), cancel),
  );
}

function evictionView({ label, text, place }: EvictionItem, actions: Actions): VirtualElement {
  return h.li(row(name(label), place && link(place.text, place, actions)), muted(text));
}

function adviceView({ rule, evidence, change, place }: AdviceItem, actions: Actions): VirtualElement {
  const withCode = (text: string): (VirtualElement | string)[] =>
    text.split("`").map((part, index) => (index % 2 === 1 ? h.code(part) : part));
  return h.li(
    { className: "kd-advice" },
    row(name(rule), link(place.text, place, actions)),
    h.p({ className: "kd-muted" }, withCode(evidence)),
    h.p(withCode(change)),
  );
}

function meter(item: Meter): VirtualElement[] {
  return [row(h.span({ className: "kd-label", title: item.label }, item.label), muted(item.value)), bar(item)];
}

function bar({ bar }: Meter): VirtualElement {
  const segments = bar.map(({ kind, share }) => h.div({ dataset: { kind }, style: { width: `${100 * share}%` } }));
  return h.div({ className: "kd-bar" }, segments);
}

function link(text: string, place: Place, actions: Actions, className = ""): VirtualElement {
  const title = text === place.text ? `Go to ${place.text}` : `${text}: go to ${place.text}`;
  return h.button({ className: `kd-link ${className}`, title, onclick: () => actions.reveal(place) }, text);
}

function button(verb: string, subject: string, onclick: () => void): VirtualElement {
  return h.button({ className: "kd-button", "aria-label": `${verb} ${subject}`, onclick }, verb);
}

function pressed(outcome: string): VirtualElement {
  return h.button({ className: "kd-button", disabled: "" }, outcome);
}

function row(...children: (VirtualElement | null)[]): VirtualElement {
  return h.div({ className: "kd-row" }, children);
}

function name(text: string): VirtualElement {
  return h.span({ className: "kd-name", title: text }, text);
}

function tag(text: string, title: string): VirtualElement {
  return h.span({ className: "kd-tag", dataset: { tag: text }, title }, text);
}

function muted(text: string): VirtualElement {
  return h.div({ className: "kd-muted" }, text);
}

function note(text: string): VirtualElement {
  return h.p({ className: "kd-muted kd-note" }, text);
}
