import { afterEach, expect, it, vi } from "vitest";
import { dataDirectory } from "#kernel/cli/install.js";

afterEach(() => vi.unstubAllEnvs());

it("prefers a prefix to JUPYTER_DATA_DIR, and that to the user's folder", () => {
  vi.stubEnv("JUPYTER_DATA_DIR", "/data");
  expect([dataDirectory("/venv"), dataDirectory()]).toEqual(["/venv/share/jupyter", "/data"]);
  vi.stubEnv("JUPYTER_DATA_DIR", undefined);
  vi.stubEnv("XDG_DATA_HOME", undefined);
  vi.stubEnv("HOME", "/home/user");
  expect(dataDirectory()).toMatch(/^\/home\/user\/(\.local\/share\/jupyter|Library\/Jupyter)$/);
});
