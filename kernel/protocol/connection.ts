export type Channel = "shell" | "control" | "stdin" | "iopub" | "hb";

/** The contents of a Jupyter connection file. */
export type Connection = {
  readonly transport: "tcp" | "ipc";
  readonly ip: string;
  readonly key: string;
  /** Such as `hmac-sha256`. */
  readonly signature_scheme: string;
} & { readonly [C in Channel as `${C}_port`]: number };

export function addressOf(connection: Connection, channel: Channel): string {
  const { transport, ip } = connection;
  return `${transport}://${ip}${transport === "tcp" ? ":" : "-"}${connection[`${channel}_port`]}`;
}
