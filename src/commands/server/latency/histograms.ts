import { setting } from '../../../engine/config/setting.ts';
import { ConfigError, type SettingType, yesNo } from '../../../engine/config/setting-types.ts';
import { type Command, command } from '../../../engine/dispatch/command.ts';
import type { CommandTable } from '../../../engine/dispatch/command-table.ts';
import type { Feature } from '../../../engine/engine.ts';
import type { LatencyHistogram } from '../../../engine/reporting/latency-histogram.ts';
import type { Args } from '../../../protocol/args.ts';
import { parseDouble } from '../../../protocol/double.ts';
import { Slice } from '../../../protocol/slice.ts';
import { type ReplyTree, writeTree } from '../../reply-tree.ts';
import { LATENCY_REPORT } from './spikes.ts';

const FIRST_BUCKET_NS = 1024;

const percentages: SettingType<readonly number[]> = {
  description: 'percentage ...',
  isMultiWord: true,
  parse(words) {
    if (words.length === 1 && words[0] === '') return [];
    return words.map((word) => {
      const percent = parseDouble(Slice.of(word));
      if (percent === undefined) throw new ConfigError('Invalid latency-tracking-info-percentiles parameters');
      if (percent < 0 || percent > 100)
        throw new ConfigError('latency-tracking-info-percentiles parameters should sit between [0.0,100.0]');
      return percent;
    });
  },
  format: (percents) => percents.map(formatPercent).join(' '),
};

const latencyTracking = setting({
  name: 'latency-tracking',
  summary: "Keep a histogram of each command's durations, for LATENCY HISTOGRAM and INFO latencystats.",
  type: yesNo,
  default: true,
});

const infoPercentiles = setting({
  name: 'latency-tracking-info-percentiles',
  summary: 'The percentiles that INFO latencystats shows.',
  type: percentages,
  default: [50, 99, 99.9],
});

function formatPercent(percent: number): string {
  return String(Number(percent.toFixed(6)));
}

/** For those of the commands that have been tracked, their names with a view of their histograms. */
function viewHistograms<View>(
  commands: Iterable<Command>,
  view: (histogram: LatencyHistogram) => View,
): [name: string, view: View][] {
  return [...commands].flatMap(({ name, stats }) => (stats.latencies ? [[name, view(stats.latencies)]] : []));
}

/** The calls so far, at each power of two that adds some. */
function cumulativeCounts(histogram: LatencyHistogram): ReplyTree {
  const calls = histogram.count;
  const steps: number[] = [];
  for (let boundNs = FIRST_BUCKET_NS, counted = 0; counted < calls; boundNs *= 2) {
    const count = histogram.countBelow(boundNs);
    if (count > counted) steps.push(Math.floor(boundNs / 1000), count);
    counted = count;
  }
  return {
    calls,
    histogram_usec(reply) {
      reply.map(steps.length / 2);
      for (const number of steps) reply.integer(number);
    },
  };
}

function chosenCommands(table: CommandTable, args: Args): Iterable<Command> {
  if (args.count === 2) return table.installed;
  const named = args.range(2).flatMap((name) => table.named(`${name}`.toLowerCase()) ?? []);
  return new Set(named.flatMap((each) => [each, ...each.subcommands]));
}

export const latencyHistograms: Feature = {
  settings: [latencyTracking, infoPercentiles],
  install({ commands, config, executor, info }) {
    config.of(latencyTracking).bind(executor, 'tracksLatency');

    commands.add('server', [
      command({
        ...LATENCY_REPORT,
        name: 'latency|histogram',
        summary: 'Get the distribution of the durations of some commands, or of all.',
        syntax: '[command [command ...]]',
        since: '7.0.0',
        arity: -2,
        run: ({ args, reply }) =>
          writeTree(reply, Object.fromEntries(viewHistograms(chosenCommands(commands, args), cumulativeCounts))),
      }),
    ]);

    info.add('Latencystats', () => {
      const percents = config.of(infoPercentiles).value;
      if (!executor.tracksLatency || percents.length === 0) return {};
      const lines = viewHistograms(commands.installed, (histogram) =>
        percents.map((percent) => `p${formatPercent(percent)}=${(histogram.percentileNs(percent) / 1000).toFixed(3)}`),
      );
      return Object.fromEntries(lines.map(([name, parts]) => [`latency_percentiles_usec_${name}`, parts.join(',')]));
    });
  },
};
