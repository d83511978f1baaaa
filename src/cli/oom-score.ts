import { readFileSync, writeFileSync } from 'node:fs';
import type { Config } from '../engine/config/config.ts';
import { ConfigError } from '../engine/config/setting-types.ts';
import type { Log } from '../engine/host.ts';
import { describeSystemError } from '../platform/system-error.ts';
import { replicaof } from '../replication/settings.ts';
import { oomScoreAdj, oomScoreAdjValues } from '../server/process-settings.ts';

const SCORE_FILE = '/proc/self/oom_score_adj';
const MAX_SCORE = 1000;

/** Tells Linux how readily to kill this process when memory runs out. As in Redis, a failure at start-up is only logged. */
export function followOomScore(config: Config, log: Log): void {
  const mode = config.of(oomScoreAdj);
  const values = config.of(oomScoreAdjValues);
  const master = config.of(replicaof);
  let original: number | undefined;
  const tryToApply = (): boolean => {
    if (mode.value === 'no' && original === undefined) return true;
    try {
      original ??= Number(readFileSync(SCORE_FILE, 'latin1'));
      const own = values.value[master.value ? 1 : 0];
      const score = (mode.value === 'absolute' ? 0 : original) + (mode.value === 'no' ? 0 : own);
      writeFileSync(SCORE_FILE, `${Math.max(-MAX_SCORE, Math.min(MAX_SCORE, score))}\n`);
      return true;
    } catch (error) {
      log('warning', `Unable to write oom_score_adj: ${describeSystemError(error)}`);
      return false;
    }
  };
  const apply = (): void => {
    if (!tryToApply()) throw new ConfigError('Failed to set current oom_score_adj. Check server logs.');
  };
  tryToApply();
  mode.onChange(apply);
  values.onChange(apply);
  master.onChange(() => void tryToApply());
}
