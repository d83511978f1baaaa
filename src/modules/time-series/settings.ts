import { setting } from '../../engine/config/setting.ts';
import {
  ConfigError,
  integer,
  memory,
  oneOf,
  restricted,
  type SettingType,
} from '../../engine/config/setting-types.ts';
import { parseDouble } from '../../protocol/double.ts';
import { formatDouble } from '../../protocol/double-text.ts';
import { Slice } from '../../protocol/slice.ts';
import { type Aggregator, aggregatorNamed } from './aggregators.ts';
import { DUPLICATE_POLICIES, type DuplicatePolicy, isChunkSize, MAX_CHUNK_BYTES, MIN_CHUNK_BYTES } from './options.ts';

/** A compaction that every series gets which a write creates. */
export interface PolicyRule {
  readonly aggregator: Aggregator;
  readonly duration: number;
  readonly retentionMs: number;
  readonly alignment: number;
  readonly text: string;
}

const MAX_POLICY_RULES = 100;
const UNIT_MS: Record<string, number> = { m: 1, s: 1000, M: 60_000, h: 3_600_000, d: 86_400_000 };

function parsePolicyRule(text: string): PolicyRule {
  const [name, ...spans] = text.split(':', 5);
  const aggregator = aggregatorNamed(name);
  const times = spans.map((span) => (/^\d+.$/.test(span) ? Number(span.slice(0, -1)) * UNIT_MS[span.slice(-1)] : -1));
  const [duration, retentionMs, alignment = 0] = times;
  const hasTimes = times.length >= 2 && times.length <= 3 && times.every((ms) => Number.isSafeInteger(ms) && ms >= 0);
  if (!aggregator || !hasTimes || duration === 0)
    throw new ConfigError('each rule must be aggregator:bucket:retention[:alignment], such as avg:1M:7d');
  return { aggregator, duration, retentionMs, alignment, text };
}

const policyRules: SettingType<readonly PolicyRule[]> = {
  description: 'rules, joined by semicolons',
  parse([word]) {
    const texts = word.split(';', MAX_POLICY_RULES + 1);
    if (texts.length > MAX_POLICY_RULES) throw new ConfigError(`there can be at most ${MAX_POLICY_RULES} rules`);
    return texts.filter((text) => text !== '').map(parsePolicyRule);
  },
  format: (rules) => rules.map(({ text }) => text).join(';'),
};

const difference: SettingType<number> = {
  description: 'number',
  parse([word]) {
    const value = parseDouble(Slice.of(word)) ?? -1;
    if (value < 0 || !Number.isFinite(value)) throw new ConfigError('argument must be a number that is not negative');
    return value;
  },
  format: formatDouble,
};

export const retention = setting({
  name: 'ts-retention-policy',
  summary: "A new time series' retention in milliseconds. 0 keeps all samples.",
  type: integer(0, Number.MAX_SAFE_INTEGER),
  default: 0,
});

export const encoding = setting({
  name: 'ts-encoding',
  summary: 'How a new time series stores its samples.',
  type: oneOf('compressed', 'uncompressed'),
  default: 'compressed',
});

export const chunkSize = setting({
  name: 'ts-chunk-size-bytes',
  summary: "The size of a new time series' chunks.",
  type: restricted(memory(MIN_CHUNK_BYTES, MAX_CHUNK_BYTES), isChunkSize, 'argument must be a multiple of 8'),
  default: 4096,
});

export const duplicatePolicy = setting<DuplicatePolicy>({
  name: 'ts-duplicate-policy',
  summary: 'What a new time series does with a second sample for one timestamp.',
  type: oneOf(...DUPLICATE_POLICIES),
  default: 'block',
});

export const ignoredTime = setting({
  name: 'ts-ignore-max-time-diff',
  summary: "The first limit of a new time series' IGNORE option, in milliseconds.",
  type: integer(0, Number.MAX_SAFE_INTEGER),
  default: 0,
});

export const ignoredValue = setting({
  name: 'ts-ignore-max-val-diff',
  summary: "The second limit of a new time series' IGNORE option.",
  type: difference,
  default: 0,
});

export const compactionPolicy = setting({
  name: 'ts-compaction-policy',
  summary: 'The compactions of a time series that TS.ADD, TS.INCRBY or TS.DECRBY creates.',
  type: policyRules,
  default: [],
});

export const threadCount = setting({
  name: 'ts-num-threads',
  summary: 'Threads for queries across a cluster.',
  type: integer(1, 16),
  default: 3,
  changes: 'never',
  isInert: true,
});
