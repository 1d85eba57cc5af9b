import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { packageFolder } from "./cells.js";

const { folder, remove } = packageFolder();
afterAll(remove);

test("a script's settings are refused until they run everywhere, whichever file makes them", async () => {
  writeFileSync(join(folder, "zone.mjs"), `import { Settings } from "luxon";\nSettings.defaultZone = "Asia/Tokyo";`);
  writeFileSync(
    join(folder, "job.mjs"),
    `import dayjs from "dayjs"; import custom from "dayjs/plugin/customParseFormat.js"; import "dayjs/locale/fr.js";
     import { DateTime, Settings } from "luxon"; import "./zone.mjs";
     import { SparkContext } from "${new URL("../../dist/engine/index.js", import.meta.url)}";
     const sc = new SparkContext({ "spark.master": "local[1]" });
     const show = async (fn) => console.log(await sc.parallelize([0]).map(fn).first().catch((error) => error.message));
     const month = () => dayjs("03/04/2024", "DD/MM/YYYY").locale("fr").format("MMMM");
     const hour = () => DateTime.fromMillis(0).hour;
     await show(month);
     dayjs.extend(custom);
     await show(month);
     await show(hour);
     const { german } = await sc.everywhere(() => {
       dayjs.extend(custom);
       Settings.defaultZone = "Asia/Tokyo";
       return { german: new Intl.NumberFormat("de") };
     });
     await show(() => [month(), hour(), german.format(0.5)].join(" "));
     await sc.stop();`,
  );
  const { stdout } = await promisify(execFile)(process.execPath, [join(folder, "job.mjs")]);
  expect(stdout.trimEnd().split("\n")).toEqual([
    "mars",
    expect.stringContaining("job.mjs, line 9: `dayjs.extend(custom)`"),
    expect.stringContaining('zone.mjs, line 2: `Settings.defaultZone = "Asia/Tokyo"`'),
    "avril 9 0,5",
  ]);
});
