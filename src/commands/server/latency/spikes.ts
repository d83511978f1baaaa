import type { Client } from '../../../engine/client.ts';
import type { Command } from '../../../engine/command.ts';
import { setting } from '../../../engine/config/setting.ts';
import { integer } from '../../../engine/config/setting-types.ts';
import type { Feature } from '../../../engine/engine.ts';
import type { Args } from '../../../protocol/args.ts';
import { INT64_MAX } from '../../../protocol/integer.ts';

const latencyMonitorThreshold = setting({
  name: 'latency-monitor-threshold',
  summary: 'LATENCY records work that takes at least this many milliseconds. 0 records nothing.',
  type: integer(0, INT64_MAX),
  default: 0,
});

export const latencySpikes: Feature = {
  settings: [latencyMonitorThreshold],
  install({ config, executor, latency }) {
    const reportCommand = (_client: Client, command: Command, _args: Args, durationUs: number): void => {
      if (durationUs >= latency.thresholdMs * 1000)
        latency.report(command.has('fast') ? 'fast-command' : 'command', durationUs / 1000);
    };
    config.of(latencyMonitorThreshold).follow((thresholdMs) => {
      latency.thresholdMs = thresholdMs;
      executor.finished.toggle(reportCommand, thresholdMs > 0);
    });
  },
};
