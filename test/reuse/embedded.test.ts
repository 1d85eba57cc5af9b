import { sharedFolder } from "../support/folders.js";
import { dataFrameReuseSuite } from "./dataframes.js";
import { rddReuseSuite } from "./rdds.js";
import { useContext } from "./support.js";

const folder = sharedFolder();
const session = useContext({ "spark.master": "local[2]" });

rddReuseSuite(session, folder);
dataFrameReuseSuite(session, folder);
