// https://jupyter-client.readthedocs.io/en/stable/messaging.html

import type { MimeBundle } from "./language.js";

export const PROTOCOL_VERSION = "5.4";

export type Content = Record<string, unknown>;

export interface Header {
  readonly msg_id: string;
  readonly msg_type: string;
  readonly session: string;
  readonly username?: string;
  readonly date?: string;
  readonly version?: string;
}

export interface Message {
  /** The frames that route a reply back to the sender. */
  readonly identities: readonly Uint8Array[];
  readonly header: Header;
  readonly parent: Partial<Header>;
  readonly metadata: Content;
  readonly content: Content;
}

export interface ExecuteRequest {
  readonly code: string;
  readonly silent?: boolean;
  readonly store_history?: boolean;
  readonly user_expressions?: Record<string, string>;
  readonly allow_stdin?: boolean;
  readonly stop_on_error?: boolean;
}

export interface CursorRequest {
  readonly code: string;
  /** In code points. */
  readonly cursor_pos: number;
}

export interface HistoryRequest {
  readonly hist_access_type: string;
  readonly output?: boolean;
  readonly session?: number;
  readonly start?: number;
  readonly stop?: number;
  readonly n?: number;
  readonly pattern?: string;
  readonly unique?: boolean;
}

export interface CommContent {
  readonly comm_id: string;
  readonly target_name?: string;
  readonly data?: Content;
}

interface Requests {
  execute_request: ExecuteRequest;
  complete_request: CursorRequest;
  inspect_request: CursorRequest;
  is_complete_request: { readonly code: string };
  history_request: HistoryRequest;
  comm_info_request: { readonly target_name?: string };
  comm_open: CommContent & { readonly target_name: string };
  comm_msg: CommContent;
  comm_close: CommContent;
  kernel_info_request: object;
  interrupt_request: object;
  shutdown_request: { readonly restart?: boolean };
  input_reply: { readonly value: string };
}

export type RequestType = keyof Requests;

/** A message from a front end, whose content is known to fit its type. */
export type Request<T extends RequestType = RequestType> = {
  [K in T]: Pick<Message, "identities" | "header" | "metadata"> & {
    readonly type: K;
    readonly channel: RequestChannel;
    readonly content: Requests[K];
  };
}[T];

export type RequestChannel = "shell" | "control" | "stdin";

export type ErrorContent = { readonly ename: string; readonly evalue: string; readonly traceback: string[] };

export type ExpressionResult =
  | { readonly status: "ok"; readonly data: MimeBundle; readonly metadata: Content }
  | ({ readonly status: "error" } & ErrorContent);

type FieldType = `${"string" | "number" | "boolean" | "object"}${"" | "?"}`;

const CURSOR = { code: "string", cursor_pos: "number" } as const;
const COMM = { comm_id: "string", data: "object?" } as const;

const FIELDS: { [T in RequestType]: { [F in keyof Requests[T]]?: FieldType } } = {
  execute_request: {
    code: "string",
    silent: "boolean?",
    store_history: "boolean?",
    user_expressions: "object?",
    allow_stdin: "boolean?",
    stop_on_error: "boolean?",
  },
  complete_request: CURSOR,
  inspect_request: CURSOR,
  is_complete_request: { code: "string" },
  history_request: {
    hist_access_type: "string",
    session: "number?",
    start: "number?",
    stop: "number?",
    n: "number?",
    pattern: "string?",
  },
  comm_info_request: { target_name: "string?" },
  comm_open: { ...COMM, target_name: "string" },
  comm_msg: COMM,
  comm_close: COMM,
  kernel_info_request: {},
  interrupt_request: {},
  shutdown_request: { restart: "boolean?" },
  input_reply: { value: "string" },
};

/** Checks a message against the fields of its type, and throws if it does not fit. */
export function toRequest({ identities, header, metadata, content }: Message, channel: RequestChannel): Request {
  const type = header.msg_type;
  if (!Object.hasOwn(FIELDS, type)) throw new Error(`unsupported type ${JSON.stringify(type.slice(0, 80))}`);
  for (const [field, expected] of Object.entries<FieldType>(FIELDS[type as RequestType])) {
    const value = content[field];
    const fits = value == null ? expected.endsWith("?") : expected.startsWith(typeof value);
    if (!fits) throw new Error(`${type} has no valid ${field}`);
  }
  return { type, channel, identities, header, metadata, content } as Request;
}
