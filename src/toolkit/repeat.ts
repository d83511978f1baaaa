import type { Report } from './report.ts';
import { inBackground } from './timers.ts';

/**
 * Runs a chore again and again, with a pause between runs and without keeping the process alive.
 * The returned function stops it, and resolves once the current run has ended.
 */
export function repeat(pauseMs: number, chore: () => Promise<unknown>, report: Report): () => Promise<void> {
  let isStopped = false;
  let running: Promise<unknown> | undefined;
  const run = async (): Promise<void> => {
    running = chore().catch(report);
    await running;
    if (!isStopped) timer = inBackground(setTimeout(run, pauseMs));
  };
  let timer = inBackground(setTimeout(run, pauseMs));
  return async () => {
    isStopped = true;
    clearTimeout(timer);
    await running;
  };
}
