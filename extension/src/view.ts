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
} from "../../kernel/panel-messages.js";

export interface Actions {
  send(command: PanelCommand): void;
  reveal(place: Place): void;
}

const NOTES = {
  absent: "Open a notebook that uses the Kindling kernel to see its cache here.",
  waiting: "Waiting for the kernel…",
};

export function panelView(
  state: PanelState | keyof typeof NOTES,
  notebook: string,
  actions: Actions,
): VirtualElement[] {
  if (typeof state === "string") return [header(notebook, null), note(NOTES[state])];
  const items = <T>(list: readonly T[], view: (item: T, actions: Actions) => VirtualElement): VirtualElement[] =>
    list.map((item) => view(item, actions));
  return [
    header(notebook, state),
    section(
      "Cache",
      items(state.caches, cacheView),
      "Nothing is persisted. Call cache() on an RDD, then run an action.",
    ),
    section("Executors", items(state.executors, executorView), "They start with the first job."),
    section("Advice", items(state.advice, adviceView), "Nothing to change."),
    section("Evictions", items(state.evictions, evictionView), "None so far."),
    // Last, so that no button moves under the pointer when a job starts or ends.
    section("Jobs", items(state.jobs, jobView), "None is running."),
  ];
}

function header(notebook: string, state: PanelState | null): VirtualElement {
  const link = state?.uiUrl ? h.a({ href: state.uiUrl, target: "_blank", rel: "noopener" }, "Spark UI") : null;
  return h.header(row(name(notebook || "Kindling"), link ?? muted(state?.master ?? "")));
}

function section(title: string, items: VirtualElement[], whenEmpty: string): VirtualElement {
  return h.section({ dataset: { section: title } }, h.h2(title), items.length > 0 ? h.ul(items) : note(whenEmpty));
}

function cacheView(cache: CacheItem, actions: Actions): VirtualElement {
  const unpersist = button("Unpersist", cache.label, () => actions.send({ type: "unpersist", rdd: cache.rdd }));
  return h.li(
    { key: `${cache.rdd}` },
    row(link(cache.label, cache.place, actions, "kd-name"), h.span(cache.value)),
    bar(cache),
    muted(cache.partitions),
    cache.use ? muted(cache.use) : null,
    row(muted(cache.level), cache.recomputable ? unpersist : muted("checkpoint")),
  );
}

function executorView(executor: Meter): VirtualElement {
  return h.li(meter(executor));
}

function jobView(job: JobItem, actions: Actions): VirtualElement {
  return h.li(
    { key: `${job.id}` },
    row(
      link(job.label, job.place, actions, "kd-name"),
      h.span(job.elapsed),
      button("Cancel", job.label, () => actions.send({ type: "cancel", job: job.id })),
    ),
    job.stages.flatMap(meter),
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

function row(...children: (VirtualElement | null)[]): VirtualElement {
  return h.div({ className: "kd-row" }, children);
}

function name(text: string): VirtualElement {
  return h.span({ className: "kd-name", title: text }, text);
}

function muted(text: string): VirtualElement {
  return h.div({ className: "kd-muted" }, text);
}

function note(text: string): VirtualElement {
  return h.p({ className: "kd-muted kd-note" }, text);
}
