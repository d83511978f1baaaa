import type { Client } from '../../../engine/clients/client.ts';
import { setting } from '../../../engine/config/setting.ts';
import { integer } from '../../../engine/config/setting-types.ts';
import { type Command, type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import type { Feature } from '../../../engine/engine.ts';
import type { LatencyMonitor } from '../../../engine/reporting/latency-monitor.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { INT64_MAX } from '../../../protocol/integer.ts';
import { writeTree } from '../../reply-tree.ts';
import { diagnoseLatency, drawGraph } from './reports.ts';

/** What LATENCY's reports have in common. */
export const LATENCY_REPORT = {
  since: '2.8.13',
  flags: ['admin', 'noscript', 'loading', 'stale'],
  tips: ['nondeterministic_output', 'request_policy:all_nodes', 'response_policy:special'],
} as const;

const latencyMonitorThreshold = setting({
  name: 'latency-monitor-threshold',
  summary: 'LATENCY records work that takes at least this many milliseconds. 0 records nothing.',
  type: integer(0, INT64_MAX),
  default: 0,
});

const container = command({
  name: 'latency',
  summary: 'Inspect what has kept clients waiting.',
  since: '2.8.13',
  arity: -2,
  flags: [],
  isContainer: true,
});

function spikeCommands(monitor: LatencyMonitor): CommandSpec[] {
  const { events } = monitor;
  return [
    command({
      ...LATENCY_REPORT,
      name: 'latency|latest',
      summary: 'Get the last and the worst spike of each event.',
      arity: 2,
      run({ reply }) {
        const rows = [...events].map(([event, { samples, maxMs }]) => {
          const { unixSeconds, durationMs } = samples[samples.length - 1];
          return [event, unixSeconds, durationMs, maxMs];
        });
        writeTree(reply, rows);
      },
    }),
    command({
      ...LATENCY_REPORT,
      name: 'latency|history',
      summary: "Get the times and lengths of an event's recent spikes.",
      syntax: 'event',
      arity: 3,
      run({ args, reply }) {
        const rows = events.get(args.text(2))?.samples.map(({ unixSeconds, durationMs }) => [unixSeconds, durationMs]);
        writeTree(reply, rows ?? []);
      },
    }),
    command({
      ...LATENCY_REPORT,
      name: 'latency|graph',
      summary: "Draw an event's recent spikes.",
      syntax: 'event',
      arity: 3,
      run({ args, reply, time }) {
        const event = args.text(2);
        const history = events.get(event);
        if (!history) throw new CommandError(`ERR No samples available for event '${event}'`);
        reply.verbatim(drawGraph(event, history, Math.floor(time.nowMs / 1000)));
      },
    }),
    command({
      ...LATENCY_REPORT,
      name: 'latency|doctor',
      summary: 'Explain the recorded spikes in words.',
      arity: 2,
      run: ({ reply }) => reply.verbatim(diagnoseLatency(monitor)),
    }),
    command({
      ...LATENCY_REPORT,
      name: 'latency|reset',
      summary: 'Forget the spikes of some events, or of all.',
      syntax: '[event [event ...]]',
      arity: -2,
      tips: ['request_policy:all_nodes', 'response_policy:agg_sum'],
      run({ args, reply }) {
        const chosen = args.count === 2 ? [...events.keys()] : args.range(2).map(String);
        reply.integer(chosen.filter((event) => events.delete(event)).length);
      },
    }),
  ];
}

export const latencySpikes: Feature = {
  settings: [latencyMonitorThreshold],
  install({ commands, config, executor, latency }) {
    commands.add('server', [container, ...spikeCommands(latency)]);
    const reportCommand = (_client: Client, command: Command): void => {
      const durationUs = Math.round(executor.lastDurationUs);
      if (durationUs >= latency.thresholdMs * 1000)
        latency.report(command.has('fast') ? 'fast-command' : 'command', durationUs / 1000);
    };
    config.of(latencyMonitorThreshold).follow((thresholdMs) => {
      latency.thresholdMs = thresholdMs;
      executor.finished.toggle(reportCommand, thresholdMs > 0);
    });
  },
};
