import { once } from "node:events";
import { connect } from "node:net";

const CONNECT_TIMEOUT_MS = 10_000;

async function reach(address: string): Promise<void> {
  const { hostname, port } = new URL(`spark://${address}`);
  const socket = connect(Number(port), hostname.replace(/^\[|\]$/g, ""));
  socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy(new Error(`${address} does not answer`)));
  try {
    await once(socket, "connect");
  } finally {
    socket.destroy();
  }
}

/** Refuses a standalone master that is not there at once, where Spark would try for a minute. */
export async function checkMaster(master: string): Promise<void> {
  if (!master.startsWith("spark://")) return;
  const addresses = master.slice("spark://".length).split(",");
  if (!addresses.every((address) => /:\d+$/.test(address))) {
    throw new Error(`spark.master needs a port, as in spark://HOST:7077, and is ${master}.`);
  }
  try {
    await Promise.any(addresses.map(reach));
  } catch (error) {
    const causes = (error as AggregateError).errors.map((cause) => cause.message || cause.code).join("; ");
    throw new Error(`Cannot reach the Spark master at ${master} (${causes}). Start it, or change spark.master.`);
  }
}
