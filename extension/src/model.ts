import type { Kernel } from "@jupyterlab/services";
import type { PanelCommand, PanelState } from "../../kernel/panel-messages.js";
import { PanelComm } from "./comm.js";
import { DOWN, watchRestarts } from "./restarts.js";

const KERNEL_NAME = "kindling";

/** Keeps a comm open to one kernel, through restarts and lost connections, and holds the last state that it sent. */
export class PanelModel {
  #kernel: Kernel.IKernelConnection | null = null;
  #comm: PanelComm | null = null;
  #state: PanelState | null = null;
  #stopWatching: (() => void) | undefined;

  constructor(private readonly onChange: () => void) {}

  /** "absent" without a Kindling kernel, and "waiting" until it answers. */
  get state(): PanelState | "absent" | "waiting" {
    return this.#kernel ? (this.#state ?? "waiting") : "absent";
  }

  follow(candidate: Kernel.IKernelConnection | null): void {
    const kernel = candidate?.name === KERNEL_NAME ? candidate : null;
    if (kernel === this.#kernel) return;
    this.#close();
    this.#stopWatching?.();
    this.#kernel?.statusChanged.disconnect(this.#sync, this);
    this.#kernel?.connectionStatusChanged.disconnect(this.#sync, this);
    this.#kernel = kernel;
    kernel?.statusChanged.connect(this.#sync, this);
    kernel?.connectionStatusChanged.connect(this.#sync, this);
    this.#stopWatching = kernel ? watchRestarts(kernel, () => this.#reopen()) : undefined;
    this.#sync();
  }

  send(command: PanelCommand): void {
    this.#comm?.send(command);
  }

  #sync(): void {
    const kernel = this.#kernel;
    if (kernel?.connectionStatus !== "connected" || DOWN.includes(kernel.status)) this.#close();
    else this.#comm ??= new PanelComm(kernel, (state) => this.#show(state));
  }

  #reopen(): void {
    this.#close();
    this.#sync();
  }

  #close(): void {
    this.#comm?.close();
    this.#comm = null;
    this.#show(null);
  }

  #show(state: PanelState | null): void {
    this.#state = state;
    this.onChange();
  }
}
