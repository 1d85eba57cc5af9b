import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives every process of a test run a cache folder of its own, so that none touches the user's durable caches. */
export default function setUp() {
  const folder = mkdtempSync(join(tmpdir(), "kindling-cache-home-"));
  process.env.XDG_CACHE_HOME = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
