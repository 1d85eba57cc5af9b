/** Long enough for the kernel to take the interrupt, which would otherwise terminate the recovery too. */
const RECOVERY_DELAY_MS = 50;

/**
 * Runs a step that may block for long. An interrupt terminates such a step, which skips every `catch` and `finally`
 * on the stack. If that happens, `recover` is called a moment later.
 */
export function withRecovery<T>(step: () => T, recover: () => void): T {
  const terminated = setTimeout(() => setTimeout(recover, RECOVERY_DELAY_MS));
  try {
    return step();
  } finally {
    clearTimeout(terminated);
  }
}
