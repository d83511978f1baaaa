import type { CommandStats } from '../../../engine/dispatch/command.ts';
import type { Feature } from '../../../engine/engine.ts';

function describe({ calls, durationUs, rejectedCalls, failedCalls }: CommandStats): string {
  const wholeUs = Math.round(durationUs);
  const perCall = (calls === 0 ? 0 : wholeUs / calls).toFixed(2);
  return `calls=${calls},usec=${wholeUs},usec_per_call=${perCall},rejected_calls=${rejectedCalls},failed_calls=${failedCalls}`;
}

export const commandStatsSection: Feature = {
  install({ commands, info }) {
    info.add('Commandstats', () => {
      const used = commands.installed.filter(({ stats }) => stats.calls + stats.rejectedCalls + stats.failedCalls > 0);
      return Object.fromEntries(used.map(({ name, stats }) => [`cmdstat_${name}`, describe(stats)]));
    });
  },
};
