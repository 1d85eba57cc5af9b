import type { Content, Header } from "../protocol/messages.js";

export interface Received {
  readonly header: Header;
  readonly parent: Partial<Header>;
  readonly content: Content;
}

export interface Pending {
  /** The request's `msg_id`. */
  readonly id: string;
  /** The reply's content, once the kernel is idle again. Rejects if the kernel dies first. */
  readonly reply: Promise<Content>;
}

/** A running kernel, whether a child process or on a Jupyter server. */
export interface KernelClient {
  /** The content of its kernel_info_reply. */
  readonly info: Content;
  execute(content: { code: string; store_history?: boolean }): Pending;
  onPublished(listener: (message: Received) => void): void;
  interrupt(): Promise<void>;
  shutdown(): Promise<void>;
}
