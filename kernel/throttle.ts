export interface Throttle {
  /** Asks for a call after `delayMs`, unless one is due already. */
  request(delayMs: number): void;
  cancel(): void;
}

/** Gathers requests into one later call of `action`. A pending call does not keep the process alive. */
export function throttle(action: () => void): Throttle {
  let timer: NodeJS.Timeout | undefined;
  const cancel = (): void => {
    clearTimeout(timer);
    timer = undefined;
  };
  return {
    request(delayMs) {
      timer ??= setTimeout(() => {
        cancel();
        action();
      }, delayMs).unref();
    },
    cancel,
  };
}
