import { conformanceTests } from "./suite.js";

conformanceTests(() => ({ settings: { "spark.master": "local[2]" } }));
