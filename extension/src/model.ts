import type { Kernel } from "@jupyterlab/services";
import { PANEL_TARGET, type PanelCommand, type PanelState } from "../../kernel/panel-messages.js";

const KERNEL_NAME = "kindling";

/** In these, the process that had the comm is gone or going. */
const DOWN: readonly Kernel.Status[] = ["starting", "restarting", "autorestarting", "terminating", "dead"];

/** Keeps a comm open to one kernel, through restarts and lost connections, and holds the last state that it sent. */
export class PanelModel {
  #kernel: Kernel.IKernelConnection | null = null;
  #comm: Kernel.IComm | null = null;
  #state: PanelState | null = null;

  constructor(private readonly onChange: () => void) {}

  /** "absent" without a Kindling kernel, and "waiting" until it answers. */
  get state(): PanelState | "absent" | "waiting" {
    return this.#kernel ? (this.#state ?? "waiting") : "absent";
  }

  follow(candidate: Kernel.IKernelConnection | null): void {
    const kernel = candidate?.name === KERNEL_NAME && candidate.handleComms ? candidate : null;
    if (kernel === this.#kernel) return;
    this.#close();
    this.#kernel?.statusChanged.disconnect(this.#sync, this);
    this.#kernel?.connectionStatusChanged.disconnect(this.#sync, this);
    this.#kernel = kernel;
    kernel?.statusChanged.connect(this.#sync, this);
    kernel?.connectionStatusChanged.connect(this.#sync, this);
    this.#sync();
    this.onChange();
  }

  send(command: PanelCommand): void {
    this.#comm?.send(command);
  }

  #sync(): void {
    const kernel = this.#kernel;
    const up = kernel?.connectionStatus === "connected" && !DOWN.includes(kernel.status);
    if (this.#comm && (!up || this.#comm.isDisposed)) {
      this.#close();
      this.onChange();
    }
    if (!up || this.#comm) return;
    const comm = kernel.createComm(PANEL_TARGET);
    this.#comm = comm;
    comm.onMsg = ({ content }) => {
      if (comm !== this.#comm) return;
      this.#state = content.data as unknown as PanelState;
      this.onChange();
    };
    comm.open({});
  }

  #close(): void {
    const comm = this.#comm;
    this.#comm = null;
    this.#state = null;
    if (comm && !comm.isDisposed && !this.#kernel?.isDisposed && this.#kernel?.status !== "dead") comm.close();
  }
}
