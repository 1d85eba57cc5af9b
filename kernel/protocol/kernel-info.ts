import { createRequire } from "node:module";
import { PROTOCOL_VERSION } from "./messages.js";

const require = createRequire(import.meta.url);

export const VERSION: string = require("kindling-kernel/package.json").version;

const typescript: string = require("typescript/package.json").version;

export const KERNEL_INFO = {
  status: "ok",
  protocol_version: PROTOCOL_VERSION,
  implementation: "kindling",
  implementation_version: VERSION,
  language_info: {
    name: "typescript",
    version: typescript,
    mimetype: "application/typescript",
    file_extension: ".ts",
    pygments_lexer: "typescript",
    codemirror_mode: "typescript",
  },
  banner: `Kindling ${VERSION} (TypeScript ${typescript}, Node ${process.versions.node}). Type %help for the magics.`,
  help_links: [],
  debugger: false,
};
