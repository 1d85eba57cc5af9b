import { type Kernel, KernelAPI, KernelConnection, KernelSpecAPI, ServerConnection } from "@jupyterlab/services";
import WebSocket from "ws";
import type { Content } from "../protocol/messages.js";
import type { KernelClient, Pending, Received } from "./client.js";
import { KERNELSPEC } from "./kernelspec.js";

/** Settings from a URL as Jupyter prints it. The token is the URL's, or else JUPYTER_TOKEN. */
export function serverSettings(address: string): ServerConnection.ISettings {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.protocol.startsWith("http")) throw new Error("--server takes a URL, such as http://127.0.0.1:8888");
  return ServerConnection.makeSettings({
    baseUrl: url.origin + url.pathname.replace(/\/(lab(\/(tree|workspaces)\/.*)?|tree)\/?$/, ""),
    token: url.searchParams.get("token") ?? process.env.JUPYTER_TOKEN ?? "",
    appendToken: true,
    WebSocket: WebSocket as unknown as ServerConnection.ISettings["WebSocket"],
  });
}

/** A kernel that a Jupyter server starts and owns. */
export class ServerKernel implements KernelClient {
  info: Content = {};
  readonly #lost: Promise<never>;
  #restarted = false;

  static async start(address: string): Promise<ServerKernel> {
    const settings = serverSettings(address);
    // The library logs its progress there, which would land among the notebook's output.
    console.debug = () => {};
    await checkServer(settings);
    const model = await KernelAPI.startNew({ name: KERNELSPEC.name }, settings);
    const kernel = new ServerKernel(new KernelConnection({ model, serverSettings: settings }));
    try {
      kernel.info = { ...(await Promise.race([kernel.connection.info, kernel.#lost])) };
    } catch (error) {
      await kernel.shutdown();
      throw error;
    }
    return kernel;
  }

  private constructor(private readonly connection: Kernel.IKernelConnection) {
    this.#lost = new Promise((_, reject) => {
      connection.statusChanged.connect((_, status) => {
        this.#restarted ||= status === "restarting";
        if (this.#restarted || status === "dead") reject(new Error("The kernel died."));
      });
      // Messages sent meanwhile are gone, so a run cannot go on after reconnecting.
      connection.connectionStatusChanged.connect((_, status) => {
        if (status !== "connected") reject(new Error("The connection to the Jupyter server was lost."));
      });
    });
    this.#lost.catch(() => {});
  }

  execute(content: { code: string; store_history?: boolean }): Pending {
    const future = this.connection.requestExecute({ allow_stdin: false, stop_on_error: true, ...content });
    const reply = Promise.race([this.#lost, future.done]).then((message) => ({ ...message.content }));
    return { id: future.msg.header.msg_id, reply };
  }

  onPublished(listener: (message: Received) => void): void {
    this.connection.anyMessage.connect((_, { msg, direction }) => {
      if (direction !== "recv" || msg.channel !== "iopub") return;
      listener({ header: msg.header, parent: msg.parent_header, content: { ...msg.content } });
    });
  }

  interrupt(): Promise<void> {
    return this.connection.interrupt();
  }

  async shutdown(): Promise<void> {
    const { id, serverSettings, connectionStatus, connectionStatusChanged } = this.connection;
    // The library reconnects to a kernel that the server restarted, and crashes if it is disposed meanwhile.
    if (this.#restarted && connectionStatus === "connecting") {
      await new Promise((resolve) => connectionStatusChanged.connect(resolve));
    }
    this.connection.dispose();
    await KernelAPI.shutdownKernel(id, serverSettings);
  }
}

async function checkServer(settings: ServerConnection.ISettings): Promise<void> {
  const { kernelspecs } = await KernelSpecAPI.getSpecs(settings).catch((error: Error) => {
    const refused = error instanceof ServerConnection.ResponseError && [401, 403].includes(error.response.status);
    throw new Error(
      refused
        ? `${settings.baseUrl} refused the token. Put it in JUPYTER_TOKEN, or in the URL as ?token=`
        : `No Jupyter server answered at ${settings.baseUrl} (${error.message}).`,
    );
  });
  if (!kernelspecs[KERNELSPEC.name]) {
    throw new Error(`${settings.baseUrl} has no Kindling kernel. Run \`kindling install\` on that machine.`);
  }
}
