const PING_MS = 1000;

/**
 * Tells a process that is stopped from one that is busy, whose watchdog thread still answers. It counts pings that
 * went unanswered and not time, so a laptop's sleep or a driver that was itself busy costs one ping at most.
 */
export class LivenessCheck {
  private readonly timer: NodeJS.Timeout;
  private unanswered = 0;

  constructor(timeoutSeconds: number, ping: () => void, onStopped: () => void) {
    this.timer = setInterval(() => {
      if (this.unanswered++ <= timeoutSeconds) ping();
      else onStopped();
    }, PING_MS).unref();
  }

  answered(): void {
    this.unanswered = 0;
  }

  end(): void {
    clearInterval(this.timer);
  }
}
