// Wraps the functions through which code reaches the world outside, so that each call is heard of. The wrappers look
// native, as the functions that they replace do, and cost nothing until they are called.

import { createRequire, syncBuiltinESMExports } from "node:module";
import { Reason } from "../../closure/identity/reasons.js";

const require = createRequire(import.meta.url);

/** Hears of a call. `variable` is the name of the environment variable that was read. */
export type Listener = (reason: string, variable?: string) => void;

type Callable = (...args: unknown[]) => unknown;

const ANY_FUNCTION = /^[a-z]/;

/** Wraps the functions of `owner` whose names match. With `when`, only the calls that it accepts are heard of. */
function trap(owner: object, names: RegExp, hear: () => void, when?: (args: unknown[]) => boolean): void {
  const wrap = (original: Callable): Callable =>
    new Proxy(original, {
      apply(target, receiver, args): unknown {
        if (!when || when(args)) hear();
        return Reflect.apply(target, receiver, args);
      },
    });
  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
    if (!names.test(name) || name === "constructor" || typeof descriptor.value !== "function") continue;
    Reflect.defineProperty(owner, name, { ...descriptor, value: wrap(descriptor.value) });
  }
}

/** Has each reading of these members heard of. */
function trapReads(owner: object, names: readonly string[], hear: () => void): void {
  for (const name of names) {
    let value = Reflect.get(owner, name);
    const get = (): unknown => {
      hear();
      return value;
    };
    const set = (assigned: unknown): void => {
      value = assigned;
    };
    Reflect.defineProperty(owner, name, { get, set, enumerable: true, configurable: true });
  }
}

/** Any code can read the clock, and records hold dates, so `Date` is wrapped in a way that V8 can inline. */
export function trapClock(listener: Listener): void {
  const hear = (): void => listener(Reason.clock);
  const NativeDate = Date;
  function WatchedDate(...args: unknown[]): unknown {
    if (args.length === 0 || !new.target) hear();
    if (!new.target) return NativeDate();
    if (new.target !== WatchedDate) return Reflect.construct(NativeDate, args, new.target);
    return args.length === 1 ? new NativeDate(args[0] as number) : Reflect.construct(NativeDate, args);
  }
  WatchedDate.prototype = NativeDate.prototype;
  // A bound function shows no source.
  const date = Object.defineProperties(WatchedDate.bind(undefined), Object.getOwnPropertyDescriptors(NativeDate));
  // V8 would answer `instanceof` for a bound function on its slow path.
  Object.defineProperty(date, Symbol.hasInstance, {
    value(this: object, value: unknown): boolean {
      return this === date ? value instanceof NativeDate : Function.prototype[Symbol.hasInstance].call(this, value);
    },
  });
  Object.defineProperty(NativeDate.prototype, "constructor", { value: date });
  Object.defineProperty(globalThis, "Date", { value: date });
  trap(date, /^now$/, hear);

  const hasNoDate = ([given]: unknown[]): boolean => given === undefined;
  const { prototype } = Intl.DateTimeFormat;
  trap(prototype, /^formatToParts$/, hear, hasNoDate);
  const boundFormat = Object.getOwnPropertyDescriptor(prototype, "format")?.get as () => Callable;
  Object.defineProperty(prototype, "format", {
    get(this: Intl.DateTimeFormat): Callable {
      const format = boundFormat.call(this);
      return (given) => {
        if (given === undefined) hear();
        return format(given);
      };
    },
  });
}

/** For before the first module that could hold on to one of Node's functions. */
export function trapNode(listener: Listener): void {
  const hearing = (reason: string) => (): void => listener(reason);
  const [clock, random, files, network, program, ofProcess] = [
    Reason.clock,
    Reason.random,
    Reason.files,
    Reason.network,
    Reason.program,
    Reason.process,
  ].map(hearing);

  trap(Object.getPrototypeOf(performance), /^(now|mark|measure)$/, clock);
  trap(process.hrtime, /^bigint$/, clock);
  trap(process, /^(hrtime|uptime)$/, clock);
  trap(process, /^(cwd|chdir|cpuUsage|memoryUsage|resourceUsage|kill|umask|get[eug]+id)$/, ofProcess);
  trap(process, /^dlopen$/, hearing("uses native code"));
  trap(process, /^emitWarning$/, hearing(Reason.log));
  trapReads(process, ["pid", "argv"], ofProcess);
  trapStandardStreams(hearing(Reason.log));
  trapEnvironment(listener);
  trap(require("node:os"), /^(?!endianness|arch|platform|type)[a-z]/, ofProcess);

  const crypto = require("node:crypto");
  trap(crypto, /^(random|generate|createECDH|createDiffieHellman|publicEncrypt|sign$|createSign)/, random);
  trap(Object.getPrototypeOf(crypto.webcrypto), /^(getRandomValues|randomUUID)$/, random);
  trap(Object.getPrototypeOf(crypto.webcrypto.subtle), /^(generateKey|sign|encrypt)$/, random);

  trap(require("node:fs"), ANY_FUNCTION, files);
  trap(require("node:fs/promises"), ANY_FUNCTION, files);
  trap(require("node:child_process"), ANY_FUNCTION, program);
  trap(require("node:worker_threads").Worker.prototype, /^(postMessage|on|once)$/, program);

  // A request over a connection that was kept alive only writes.
  trap(require("node:net").Socket.prototype, /^(connect|_writeGeneric)$/, network);
  trap(require("node:net").Server.prototype, /^listen$/, network);
  trap(require("node:dgram"), /^createSocket$/, network);
  for (const dns of [require("node:dns"), require("node:dns/promises")]) {
    for (const owner of [dns, dns.Resolver.prototype]) trap(owner, /^(lookup|resolve|reverse)/, network);
  }
  trap(globalThis, /^fetch$/, network);
  syncBuiltinESMExports();
}

/** Node makes each stream when it is first asked for, which a task that does not print should not pay for. */
function trapStandardStreams(hear: () => void): void {
  for (const name of ["stdout", "stderr"]) {
    const open = Object.getOwnPropertyDescriptor(process, name)?.get;
    let stream: NodeJS.WriteStream | undefined;
    const get = (): NodeJS.WriteStream => {
      if (stream) return stream;
      stream = open?.call(process) as NodeJS.WriteStream;
      trap(Object.assign(stream, { write: stream.write }), /^write$/, hear);
      return stream;
    };
    if (open) Object.defineProperty(process, name, { get });
  }
}

function trapEnvironment(listener: Listener): void {
  const hear = (name?: string | symbol): void => {
    if (typeof name !== "symbol") listener(Reason.environment, name);
  };
  const watched =
    (method: "get" | "has" | "deleteProperty") => (variables: NodeJS.ProcessEnv, name: string | symbol) => {
      hear(name);
      return Reflect[method](variables, name);
    };
  process.env = new Proxy<NodeJS.ProcessEnv>(process.env, {
    get: watched("get"),
    has: watched("has"),
    deleteProperty: watched("deleteProperty"),
    set(variables, name, value): boolean {
      hear(name);
      return Reflect.set(variables, name, value);
    },
    ownKeys(variables): (string | symbol)[] {
      hear();
      return Reflect.ownKeys(variables);
    },
  });
}
