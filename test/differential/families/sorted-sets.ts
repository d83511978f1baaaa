import { scoresAsNumbers } from '../allowances.ts';
import { type Argument, type Draw, fixed } from '../draw.ts';
import type { Family, Generate, Generator } from '../family.ts';
import { sampleOf, scanArguments, scanToEnd } from '../probes.ts';

const key = (d: Draw): string => d.key('zset');
/** Ranges by member are defined only where all scores are equal, so they have a key of their own. */
const LEX_KEY = 'lex';
const score = (d: Draw): Argument =>
  d.mostly(d.oneOf(d.int(-3, 6), d.int(-30, 60) / 10), 'inf', '-inf', '1e18', '1e-7', '3.5e300');
const scoreBound = (d: Draw): string => `${d.chance(0.3) ? '(' : ''}${d.oneOf(score(d), score(d), '-inf', '+inf')}`;
const lexBound = (d: Draw): Argument => d.oneOf('-', '+', `[${d.text()}`, `(${d.text()}`);
const limit = (d: Draw): Argument => d.maybe('LIMIT', d.int(0, 3), d.count());
const withScores = (d: Draw): Argument => d.maybe('WITHSCORES');
const source = (d: Draw): Argument => d.mostly(key(d), d.key('set'));

const byRank: Generate = (d) => [key(d), d.index(), d.index()];
const byScore: Generate = (d) => [key(d), scoreBound(d), scoreBound(d)];
const byLex: Generate = (d) => [fixed(LEX_KEY), lexBound(d), lexBound(d)];
const anyRange: Generate = (d) => [
  d.oneOf([byRank(d), d.mostly([], limit(d))], [byScore(d), 'BYSCORE', limit(d)], [byLex(d), fixed('BYLEX'), limit(d)]),
  d.maybe('REV'),
];
const rank: Generate = (d) => [key(d), d.text(), d.modern ? d.maybe('WITHSCORE') : []];
const pop: Generate = (d) => [key(d), d.maybe(d.count())];

const add: Generate = (d) => {
  if (d.chance(0.15)) return [fixed(LEX_KEY), d.some(6, () => [fixed(0), d.text()])];
  const conditions = d.maybe(d.some(2, () => d.oneOf('NX', 'XX', 'GT', 'LT', 'CH')));
  const pair = (): Argument => [score(d), d.text()];
  return [key(d), conditions, d.mostly(d.some(5, pair), ['INCR', pair()], ['INCR', d.some(2, pair)])];
};

/** What is stored gets positive weights, lest a negative zero be stored, which only some encodings keep. */
function weighted(d: Draw, isStored = false): Argument {
  const sources = d.some(3, () => source(d));
  const weights = sources.map(() =>
    isStored ? fixed(d.pick([1, 2, 0.5, 'inf'])) : d.mostly(d.int(-2, 3), 0.5, 'inf'),
  );
  return [
    sources.length,
    sources,
    d.maybe('WEIGHTS', weights),
    d.maybe('AGGREGATE', d.oneOf('SUM', 'MIN', 'MAX', d.has('increx') ? 'COUNT' : 'SUM')),
  ];
}

export const sortedSetMultiPop: Generate = (d) => [
  d.counted(3, () => key(d)),
  d.oneOf('MIN', 'MAX'),
  d.maybe('COUNT', d.count()),
];

export function scored(args: Generate): Generator {
  return { args, legacyView: scoresAsNumbers };
}

export const sortedSets: Family = {
  zadd: { ...scored(add), weight: 10 },
  zincrby: scored((d) => [key(d), score(d), d.text()]),
  zrem: (d) => [key(d), d.texts()],
  zcard: (d) => [key(d)],
  zscore: scored((d) => [key(d), d.text()]),
  zmscore: scored((d) => [key(d), d.texts()]),
  zrank: rank,
  zrevrank: rank,
  zcount: byScore,
  zlexcount: byLex,
  zrange: { ...scored((d) => [anyRange(d), withScores(d)]), weight: 3 },
  zrangestore: (d) => [key(d), anyRange(d)],
  zrevrange: scored((d) => [byRank(d), withScores(d)]),
  zrangebyscore: scored((d) => [byScore(d), withScores(d), limit(d)]),
  zrevrangebyscore: scored((d) => [byScore(d), limit(d), withScores(d)]),
  zrangebylex: (d) => [byLex(d), limit(d)],
  zrevrangebylex: (d) => [byLex(d), limit(d)],
  zremrangebyrank: byRank,
  zremrangebyscore: byScore,
  zremrangebylex: byLex,
  zpopmin: scored(pop),
  zpopmax: scored(pop),
  zmpop: scored(sortedSetMultiPop),
  zunion: scored((d) => [weighted(d), withScores(d)]),
  zinter: scored((d) => [weighted(d), withScores(d)]),
  zdiff: scored((d) => [d.counted(3, () => source(d)), withScores(d)]),
  zunionstore: (d) => [key(d), weighted(d, true)],
  zinterstore: (d) => [key(d), weighted(d, true)],
  zdiffstore: (d) => [key(d), d.counted(3, () => source(d))],
  zintercard: (d) => [d.counted(3, () => source(d)), d.maybe('LIMIT', d.count())],
  zrandmember: {
    args: (d) => [key(d), d.maybe(d.index(), withScores(d))],
    probe: sampleOf((words) => ['ZRANGE', words[1], '0', '-1', 'WITHSCORES'], 'WITHSCORES'),
  },
  zscan: { ...scored((d) => [key(d), scanArguments(d)]), probe: scanToEnd(2, 2) },
};
