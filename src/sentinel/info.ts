import type { InfoFields } from '../engine/reporting/info.ts';
import type { Directory } from './monitoring/directory.ts';
import { FAILURES } from './self.ts';
import type { Tilt } from './tilt.ts';

/** The Sentinel section of INFO. */
export function sentinelInfo({ self, groups }: Directory, { sinceMs }: Tilt): InfoFields {
  const masters = Array.from(groups.values(), ({ name, master, replicas, peers, agreedDownSinceMs }, index) => {
    const status = agreedDownSinceMs !== undefined ? 'odown' : master.isDown ? 'sdown' : 'ok';
    const address = `${self.names.shown(master.address)}:${master.address.port}`;
    const counts = `slaves=${replicas.length},sentinels=${peers.length + 1}`;
    return [`master${index}`, `name=${name},status=${status},address=${address},${counts}`];
  });
  return {
    sentinel_masters: groups.size,
    sentinel_tilt: sinceMs === undefined ? 0 : 1,
    sentinel_tilt_since_seconds: sinceMs === undefined ? -1 : Math.floor((self.timer.nowMs() - sinceMs) / 1000),
    sentinel_running_scripts: self.scripts.runningCount,
    sentinel_scripts_queue_length: self.scripts.jobs.length,
    sentinel_simulate_failure_flags: [...self.failures].reduce((bits, name) => bits | (1 << FAILURES.indexOf(name)), 0),
    ...Object.fromEntries(masters),
  };
}
