// Says whether an executor is importing a module or running a set-up. Each happens once in a process, so what it reads
// counts against all later users of the module, and not against the task that happened to come first.

let loading: string | null = null;
let loads = 0;
let beforeLoading = (): void => {};

/** The name of the module or set-up that is being run. */
export function moduleLoading(): string | null {
  return loading;
}

/** Changes with each import and set-up, any of which may configure the modules that came before it. */
export function loadCount(): number {
  return loads;
}

/** For the start of a task, since the last may have been terminated half way through an import. */
export function resetLoading(prepare: () => void): void {
  loading = null;
  beforeLoading = prepare;
}

/** For code of a package that is copied, and so runs with no import. */
export function expectPackageCode(): void {
  beforeLoading();
}

export async function whileLoading<T>(module: string, load: () => Promise<T>): Promise<T> {
  beforeLoading();
  loading = module;
  try {
    return await load();
  } finally {
    loading = null;
    loads++;
  }
}
