import { setTimeout as sleep } from 'node:timers/promises';

const STALL_MS = 1500;

/** Work in flight, which may start more work. */
export class Tasks {
  private readonly pending = new Set<Promise<unknown>>();

  get isIdle(): boolean {
    return this.pending.size === 0;
  }

  /** A task that throws stays pending, so that its error reaches whoever waits. */
  add(task: Promise<unknown>): void {
    this.pending.add(task);
    task.then(
      () => this.pending.delete(task),
      () => {},
    );
  }

  async idle(): Promise<void> {
    while (!this.isIdle) await Promise.all(this.pending);
  }

  /** Also returns once `progress` stands still, so that one hung request does not hold up the rest. */
  async idleOrStalled(progress: () => number): Promise<void> {
    const idle = this.idle();
    let before: number;
    do {
      before = progress();
      await Promise.race([idle, sleep(STALL_MS, undefined, { ref: false })]);
    } while (!this.isIdle && progress() !== before);
  }
}
