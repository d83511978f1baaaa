import type { Engine } from '../../../engine/engine.ts';
import { followRate } from './rate.ts';

/** INFO's `eventloop_*` fields. Only a turn in which this server has work counts as a cycle. */
export function reportTurns(engine: Engine): void {
  const { info, stats, turns } = engine;
  const turnRate = followRate(engine, () => turns.figures.count);
  const durationRate = followRate(engine, () => turns.figures.durationUs);
  info.add('Stats', () => ({
    eventloop_cycles: turns.figures.count,
    eventloop_duration_sum: Math.round(turns.figures.durationUs),
    eventloop_duration_cmd_sum: Math.round(stats.counters.commandUs),
    instantaneous_eventloop_cycles_per_sec: Math.floor(turnRate.mean),
    instantaneous_eventloop_duration_usec: turnRate.mean > 0 ? Math.round(durationRate.mean / turnRate.mean) : 0,
  }));
  info.add('Debug', () => ({
    eventloop_duration_aof_sum: Math.round(turns.figures.loggingUs),
    eventloop_duration_cron_sum: Math.round(turns.figures.tickUs),
    eventloop_duration_max: Math.round(turns.figures.longestUs),
    eventloop_cmd_per_cycle_max: turns.figures.mostCommands,
  }));
}
