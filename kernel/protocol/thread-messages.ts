// What the main thread and the socket thread say to each other.

import type { MessagePort } from "node:worker_threads";
import type { Connection } from "./connection.js";
import type { Header, Request, RequestType } from "./messages.js";

/** Each `Int32Array` is one shared integer, for the moments when the main thread cannot take a message. */
export interface ThreadData {
  readonly connection: Connection;
  readonly port: MessagePort;
  /** Carries the answer to a prompt, or null for an interrupt. */
  readonly answers: MessagePort;
  readonly answered: Int32Array;
  readonly interrupt: Int32Array;
  /** The sequence number of the last command carried out. */
  readonly handled: Int32Array;
}

export type Sender = Pick<Request, "channel" | "identities" | "header">;

export type Command =
  | { readonly kind: "ready"; readonly heapLimitBytes: number }
  | { readonly kind: "reply"; readonly to: Sender; readonly json: string }
  | { readonly kind: "status"; readonly parent: Header; readonly state: "busy" | "idle" }
  | { readonly kind: "publish"; readonly parent: Header; readonly type: string; readonly json: string }
  | { readonly kind: "stream"; readonly parent: Header; readonly name: string; readonly text: string }
  | { readonly kind: "prompt"; readonly to: Sender; readonly prompt: string; readonly password: boolean }
  | { readonly kind: "close" };

/** The requests that the socket thread passes on. It answers the others itself. */
export type ShellRequest = Request<
  Exclude<RequestType, "kernel_info_request" | "interrupt_request" | "shutdown_request" | "input_reply">
>;

export type Notice =
  | { readonly kind: "request"; readonly request: ShellRequest }
  | { readonly kind: "interrupt" }
  | { readonly kind: "shutdown" };
