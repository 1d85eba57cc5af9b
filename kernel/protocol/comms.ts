import type { FrontEnd } from "./front-end.js";
import type { Comm, Language } from "./language.js";
import type { Content, Header, Request } from "./messages.js";

interface OpenComm {
  readonly target: string;
  /** The front end's last message, which is the parent of what is sent back. */
  parent: Header;
  readonly onMessage: ((data: Content) => void)[];
  readonly onClose: (() => void)[];
}

/** The comms that front ends have opened. */
export class Comms {
  readonly #open = new Map<string, OpenComm>();

  constructor(
    private readonly frontEnd: FrontEnd,
    private readonly targets: Language["commTargets"],
  ) {}

  open({ header, content: { comm_id, target_name, data } }: Request<"comm_open">): void {
    this.#forget(comm_id);
    const state: OpenComm = { target: target_name, parent: header, onMessage: [], onClose: [] };
    this.#open.set(comm_id, state);
    const publish = (type: string, data: Content): void => this.frontEnd.publish(state.parent, type, { comm_id, data });
    const isOpen = (): boolean => this.#open.get(comm_id) === state;
    const comm: Comm = {
      send(data) {
        if (isOpen()) publish("comm_msg", data);
      },
      onMessage: (handler) => state.onMessage.push(handler),
      onClose: (handler) => state.onClose.push(handler),
      close: () => {
        if (!isOpen()) return;
        publish("comm_close", {});
        this.#forget(comm_id);
      },
    };
    const accept = this.targets.get(target_name);
    if (accept) accept(comm, data ?? {});
    else comm.close();
  }

  message({ header, content }: Request<"comm_msg">): void {
    const state = this.#open.get(content.comm_id);
    if (!state) return;
    state.parent = header;
    for (const handler of state.onMessage) handler(content.data ?? {});
  }

  close({ content }: Request<"comm_close">): void {
    this.#forget(content.comm_id);
  }

  list(target: string | undefined): Record<string, { target_name: string }> {
    const matching = [...this.#open].filter(([, state]) => !target || state.target === target);
    return Object.fromEntries(matching.map(([id, state]) => [id, { target_name: state.target }]));
  }

  #forget(id: string): void {
    const state = this.#open.get(id);
    this.#open.delete(id);
    for (const handler of state?.onClose ?? []) handler();
  }
}
