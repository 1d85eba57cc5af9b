import type { Kernel, KernelMessage } from "@jupyterlab/services";
import { PANEL_TARGET, type PanelCommand, type PanelState } from "../../kernel/panel-messages.js";

/**
 * The panel's comm. It does without `createComm`, which works for only one of a page's connections to a kernel:
 * not for a second notebook or a console, nor for any once the first has closed.
 */
export class PanelComm {
  readonly #id = uniqueId();

  constructor(
    private readonly kernel: Kernel.IKernelConnection,
    private readonly onState: (state: PanelState) => void,
  ) {
    kernel.iopubMessage.connect(this.#receive, this);
    this.#post("comm_open", { target_name: PANEL_TARGET, data: {} });
  }

  send(command: PanelCommand): void {
    this.#post("comm_msg", { data: command });
  }

  close(): void {
    this.kernel.iopubMessage.disconnect(this.#receive, this);
    if (!this.kernel.isDisposed && this.kernel.status !== "dead") this.#post("comm_close", { data: {} });
  }

  #receive(_kernel: unknown, { header, content }: KernelMessage.IIOPubMessage): void {
    if (header.msg_type !== "comm_msg") return;
    const { comm_id, data } = content as KernelMessage.ICommMsgMsg["content"];
    if (comm_id === this.#id) this.onState(data as unknown as PanelState);
  }

  #post(type: "comm_open" | "comm_msg" | "comm_close", content: object): void {
    const { clientId: session, username } = this.kernel;
    const header = {
      msg_id: uniqueId(),
      msg_type: type,
      session,
      username,
      date: new Date().toISOString(),
      version: "5.3",
    };
    const message = {
      channel: "shell",
      header,
      parent_header: {},
      metadata: {},
      content: { comm_id: this.#id, ...content },
    };
    this.kernel.sendShellMessage(message as KernelMessage.IShellMessage, false, true);
  }
}

/** `crypto.randomUUID` is missing from a page that is served over plain HTTP. */
function uniqueId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
