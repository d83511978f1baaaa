import type { Engine } from '../../../engine/engine.ts';
import { RecentValues } from './recent-values.ts';

const RATE_SAMPLES = 16;
/** A little under the default tick, so that every tick takes a sample. */
const RATE_PERIOD_MS = 90;

/** How fast a total, which CONFIG RESETSTAT clears, has lately grown per second. */
export function followRate(
  { background, stats, timer }: Pick<Engine, 'background' | 'stats' | 'timer'>,
  readTotal: () => number,
): RecentValues {
  const perSecond = new RecentValues(RATE_SAMPLES);
  let lastTotal = 0;
  let lastMs = timer.nowMs();
  background.every(RATE_PERIOD_MS, () => {
    const [total, nowMs] = [readTotal(), timer.nowMs()];
    perSecond.add(((total - lastTotal) * 1000) / (nowMs - lastMs));
    [lastTotal, lastMs] = [total, nowMs];
  });
  stats.wasReset.listen(() => {
    perSecond.clear();
    lastTotal = 0;
  });
  return perSecond;
}
