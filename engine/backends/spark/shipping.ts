import { readFileSync, statSync } from "node:fs";
import type { Closure } from "../../closure/closure.js";
import { MIB } from "../../conf/settings.js";
import type { Link } from "./jvm/link.js";
import { keys } from "./messages.js";
import { ModuleFiles } from "./module-files.js";

/** A bundle is one Spark broadcast, which every executor holds in its heap while it unpacks it. */
const MAX_BUNDLE_BYTES = 256 * MIB;
const OWNER_EXECUTES = 0o100;

/** Sends executors the files that workers import, in numbered bundles that Mirror.java unpacks. */
export class Shipping {
  /** How many bundles there are so far. */
  bundles = 0;
  private found: ModuleFiles | null = null;
  private readonly modules = new Set<string>();
  private readonly shipped = new Set<string>();

  constructor(private readonly link: Pick<Link, "send">) {}

  /** Ships whatever the engine and these closures need that no earlier bundle holds. */
  ship(closures: Iterable<Closure>): void {
    const fresh = [...closures].flatMap(({ modules }) => modules).filter((path) => !this.modules.has(path));
    if (this.found && fresh.length === 0) return;
    // If this throws, what was found for these closures must not burden later jobs.
    const found = this.found ?? new ModuleFiles();
    this.found = null;
    for (const path of fresh) found.addModule(path);
    this.send(found, fresh);
    for (const path of fresh) this.modules.add(path);
    this.found = found;
  }

  private send(found: ModuleFiles, modules: string[]): void {
    const files = [...found.files]
      .filter((path) => !this.shipped.has(path))
      .map((path) => ({ path, stats: statSync(path) }));
    const links = [...found.links].filter(([path]) => !this.shipped.has(path));
    const bytes = files.reduce((total, { stats }) => total + stats.size, 0);
    if (bytes > MAX_BUNDLE_BYTES) {
      throw new RangeError(
        `The modules that this job imports (${[...new Set(modules)].join(", ")}) take ${Math.ceil(bytes / MIB)} MiB with ` +
          `their dependencies, and one job can ship ${MAX_BUNDLE_BYTES / MIB} MiB to executors. Import a smaller package.`,
      );
    }
    if (files.length + links.length === 0) return;
    this.link.send({ type: "broadcast", key: keys.bundle(this.bundles) }, [
      ...files.flatMap(({ path, stats }) => [
        Buffer.from((stats.mode & OWNER_EXECUTES ? "x" : "f") + path),
        readFileSync(path),
      ]),
      ...links.flatMap(([path, real]) => [Buffer.from(`l${path}`), Buffer.from(real)]),
    ]);
    this.bundles++;
    for (const { path } of files) this.shipped.add(path);
    for (const [path] of links) this.shipped.add(path);
  }
}
