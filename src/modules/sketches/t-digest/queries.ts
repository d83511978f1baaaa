import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import type { Args } from '../../../protocol/args.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { replyFacts } from '../facts.ts';
import { Opener } from '../opener.ts';
import { capacityFor } from './centroids.ts';
import { Distribution, type Summary, trimmedMean } from './distribution.ts';
import { TDigestType } from './type.ts';

const ERROR_PREFIX = 'ERR T-Digest';
/** The ranks of a value when there are no observations, and when it lies before the first. */
const NO_RANK = -2;
const BEFORE_FIRST = -1;

export const digests = new Opener(TDigestType, ERROR_PREFIX);

export function digestError(cause: string): CommandError {
  return new CommandError(`${ERROR_PREFIX}: ${cause}`);
}

const BAD_QUANTILE = digestError('error parsing quantile');
const BAD_CDF = digestError('error parsing cdf');
const BAD_VALUE = digestError('error parsing value');
const BAD_RANK = digestError('error parsing rank');

const min = command({
  name: 'tdigest.min',
  summary: 'Give the least observation of a t-digest.',
  syntax: 'key',
  since: '8.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const digest = digests.read(call);
    call.reply.double(digest.length === 0 ? Number.NaN : digest.min);
  },
});

const max = command({
  ...min,
  name: 'tdigest.max',
  summary: 'Give the greatest observation of a t-digest.',
  run(call) {
    const digest = digests.read(call);
    call.reply.double(digest.length === 0 ? Number.NaN : digest.max);
  },
});

const info = command({
  ...min,
  name: 'tdigest.info',
  summary: 'Describe a t-digest.',
  run(call) {
    const digest = digests.read(call);
    const { compression, unmergedCount } = digest;
    replyFacts(call.reply, {
      Compression: compression,
      Capacity: capacityFor(compression),
      'Merged nodes': digest.centroidCount - unmergedCount,
      'Unmerged nodes': unmergedCount,
      'Merged weight': digest.length - unmergedCount,
      'Unmerged weight': unmergedCount,
      Observations: digest.length,
      'Total compressions': digest.compressionCount,
      'Memory usage': digest.memoryBytes(),
    });
  },
});

const trimmed = command({
  ...min,
  name: 'tdigest.trimmed_mean',
  summary: "Estimate the mean of a t-digest's observations between two quantiles.",
  syntax: 'key low_cut_quantile high_cut_quantile',
  arity: 4,
  flags: ['readonly'],
  run(call) {
    const { args, reply } = call;
    const digest = digests.read(call);
    const low = args.double(2, digestError('error parsing low_cut_percentile'));
    const high = args.double(3, digestError('error parsing high_cut_percentile'));
    if (!isQuantile(low) || !isQuantile(high))
      throw digestError('low_cut_percentile and high_cut_percentile should be in [0,1]');
    if (low >= high) throw digestError('low_cut_percentile should be lower than high_cut_percentile');
    reply.double(trimmedMean(digest.summary(), low, high));
  },
});

/** A command that answers one question for each argument. */
interface Question extends Pick<CommandSpec, 'name' | 'summary' | 'syntax'> {
  readonly givesRanks?: boolean;
  read(args: Args, index: number): number;
  /** Asked only if there are observations. */
  answer(input: number, distribution: Distribution, summary: Summary): number;
}

const QUESTIONS: readonly Question[] = [
  {
    name: 'tdigest.quantile',
    summary: "Estimate the values below which these shares of a t-digest's observations lie.",
    syntax: 'key quantile [quantile ...]',
    read: quantileAt,
    answer: (quantile, distribution, { totalWeight }) => distribution.valueAt(quantile * totalWeight),
  },
  {
    name: 'tdigest.cdf',
    summary: "Estimate the shares of a t-digest's observations that lie below these values.",
    syntax: 'key value [value ...]',
    read: (args, index) => args.double(index, BAD_CDF),
    answer: (value, distribution, { totalWeight }) => distribution.rankOf(value) / totalWeight,
  },
  {
    name: 'tdigest.rank',
    summary: "Estimate how many of a t-digest's observations lie below each value.",
    syntax: 'key value [value ...]',
    givesRanks: true,
    read: (args, index) => args.double(index, BAD_VALUE),
    answer: (value, distribution, { min }) => (value < min ? BEFORE_FIRST : roundHalfDown(distribution.rankOf(value))),
  },
  {
    name: 'tdigest.revrank',
    summary: "Estimate how many of a t-digest's observations lie above each value.",
    syntax: 'key value [value ...]',
    givesRanks: true,
    read: (args, index) => args.double(index, BAD_VALUE),
    answer: (value, distribution, { max, totalWeight }) =>
      value > max ? BEFORE_FIRST : roundHalfDown(totalWeight - distribution.rankOf(value)),
  },
  {
    name: 'tdigest.byrank',
    summary: "Estimate a t-digest's observations at these ranks, counted from the least.",
    syntax: 'key rank [rank ...]',
    read: rankAt,
    answer: (rank, distribution, { totalWeight }) =>
      rank < totalWeight ? distribution.valueAt(rank) : Number.POSITIVE_INFINITY,
  },
  {
    name: 'tdigest.byrevrank',
    summary: "Estimate a t-digest's observations at these ranks, counted from the greatest.",
    syntax: 'key reverse_rank [reverse_rank ...]',
    read: rankAt,
    answer: (rank, distribution, { totalWeight }) =>
      rank < totalWeight ? distribution.valueAt(totalWeight - 1 - rank) : Number.NEGATIVE_INFINITY,
  },
];

function ask(call: Call, { givesRanks, read, answer }: Question): void {
  const { args, reply } = call;
  const summary = digests.read(call).summary();
  for (let i = 2; i < args.count; i++) read(args, i);
  const distribution = summary.totalWeight > 0 ? new Distribution(summary) : undefined;
  reply.array(args.count - 2);
  for (let i = 2; i < args.count; i++) {
    const result = distribution && answer(read(args, i), distribution, summary);
    if (givesRanks) reply.integer(result ?? NO_RANK);
    else reply.double(result ?? Number.NaN);
  }
}

function quantileAt(args: Args, index: number): number {
  const quantile = args.double(index, BAD_QUANTILE);
  if (!isQuantile(quantile)) throw digestError('quantile should be in [0,1]');
  return quantile;
}

function rankAt(args: Args, index: number): number {
  const rank = args.integer(index, BAD_RANK);
  if (rank < 0) throw digestError('rank needs to be non negative');
  return rank;
}

function isQuantile(value: number): boolean {
  return value >= 0 && value <= 1;
}

function roundHalfDown(rank: number): number {
  return Math.floor(rank) + (rank % 1 > 0.5 ? 1 : 0);
}

export const tDigestQueries = [
  ...[min, max, info, trimmed],
  ...QUESTIONS.map((question) => {
    const { name, summary, syntax } = question;
    return command({ ...min, name, summary, syntax, arity: -3, run: (call) => ask(call, question) });
  }),
];
