import { dataFrameReuseSuite } from "../reuse/dataframes.js";
import { rddReuseSuite } from "../reuse/rdds.js";
import { useContext } from "../reuse/support.js";
import { sharedFolder } from "../support/folders.js";
import { useCluster } from "./support.js";

const folder = sharedFolder();
const cluster = useCluster();
const session = useContext(() => cluster.settings);

rddReuseSuite(session, folder);
dataFrameReuseSuite(session, folder);
