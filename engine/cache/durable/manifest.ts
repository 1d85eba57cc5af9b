// The file that makes a folder an entry of the durable store. docs/formats.md describes it.

import { crc32 } from "node:zlib";
import type { CacheKind } from "../cache.js";

export const FORMAT_VERSION = 1;

export interface StoredFile {
  readonly name: string;
  readonly size: number;
  /** For a DataFrame's file. An RDD's is an object file, which has checksums of its own. */
  readonly crc32?: number;
  readonly rows?: number;
}

export interface Manifest {
  readonly kind: CacheKind;
  /** What the user called it, for listings. */
  readonly label: string;
  readonly key: string | null;
  /** The fingerprint of the lineage that it was computed from. */
  readonly lineage: string;
  /** What a reader must agree with: an RDD's partitioning, or a DataFrame's columns. */
  readonly layout: string;
  /** The bounds of a range partitioner, as a batch in Base64. */
  readonly bounds?: string;
  readonly createdMs: number;
  /** For an RDD, one for each partition. */
  readonly files: readonly StoredFile[];
}

/** A line of JSON, and a line with its checksum. */
export function encodeManifest(manifest: Manifest): Buffer {
  const json = JSON.stringify({ version: FORMAT_VERSION, ...manifest });
  return Buffer.from(`${json}\n${crc32(json)}\n`);
}

/** Null if it is damaged, cut short or of another version. */
export function decodeManifest(text: string): Manifest | null {
  const [json] = text.split("\n", 1);
  if (json === "" || text !== `${json}\n${crc32(json)}\n`) return null;
  const { version, ...manifest } = JSON.parse(json);
  return version === FORMAT_VERSION ? manifest : null;
}
