import { describe } from "vitest";
import { conformanceTests } from "../conformance/suite.js";
import { useCluster } from "./support.js";

const cluster = useCluster();

describe("conformance on Apache Spark", () => conformanceTests(() => ({ settings: cluster.settings })));
