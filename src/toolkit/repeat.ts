import type { Report } from './report.ts';

/**
 * Runs a chore again and again, with a pause between runs and without keeping the process alive.
 * The returned function stops it, and resolves once the current run has ended.
 */
export function repeat(pauseMs: number, chore: () => Promise<unknown>, report: Report): () => Promise<void> {
  let isStopped = false;
  let running: Promise<unknown> | undefined;
  const timer = setTimeout(async () => {
    running = chore().catch(report);
    await running;
    if (!isStopped) timer.refresh();
  }, pauseMs).unref();
  return async () => {
    isStopped = true;
    clearTimeout(timer);
    await running;
  };
}
