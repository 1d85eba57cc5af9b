// All that lazy.ts loads.

export { chartOfModel } from "./charts.js";
export { silhouette } from "./clustering/silhouette.js";
export { computeCost, trainKMeans } from "./clustering/train.js";
export { withOutputs } from "./data/frames.js";
export { fitPca, fitScaler } from "./features/fit.js";
export { loadModel, saveModel } from "./model-file.js";
export { trainLogistic } from "./regression/train.js";
