import { setting } from '../../engine/config/setting.ts';
import { ConfigError, integer, type SettingType } from '../../engine/config/setting-types.ts';

export const MAX_CAPACITY = 2 ** 30;
export const MAX_EXPANSION = 32_768;
export const MAX_BUCKET_SIZE = 255;
export const MAX_ITERATIONS = 65_535;
/** Redis takes any higher error rate for this one. */
export const MAX_ERROR_RATE = 0.25;

const errorRate: SettingType<number> = {
  description: 'number',
  parse([word]) {
    const rate = Number(word);
    if (!(rate > 0 && rate < 1)) throw new ConfigError('argument must be a number between 0 and 1 exclusive');
    return Math.min(rate, MAX_ERROR_RATE);
  },
  format: String,
};

export const bfErrorRate = setting({
  name: 'bf-error-rate',
  summary: 'The error rate of a Bloom filter that is created without one.',
  type: errorRate,
  default: 0.01,
});

export const bfInitialSize = setting({
  name: 'bf-initial-size',
  summary: 'The capacity of a Bloom filter that is created without one.',
  type: integer(1, MAX_CAPACITY),
  default: 100,
});

export const bfExpansionFactor = setting({
  name: 'bf-expansion-factor',
  summary: 'The expansion of a Bloom filter that is created without one. With 0 it does not grow.',
  type: integer(0, MAX_EXPANSION),
  default: 2,
});

export const cfInitialSize = setting({
  name: 'cf-initial-size',
  summary: 'The capacity of a cuckoo filter that is created without one.',
  type: integer(4, MAX_CAPACITY),
  default: 1024,
});

export const cfBucketSize = setting({
  name: 'cf-bucket-size',
  summary: 'The bucket size of a cuckoo filter that is created without one.',
  type: integer(1, MAX_BUCKET_SIZE),
  default: 2,
});

export const cfMaxIterations = setting({
  name: 'cf-max-iterations',
  summary: 'How many items a new cuckoo filter moves to make room, before it grows.',
  type: integer(1, MAX_ITERATIONS),
  default: 20,
});

export const cfExpansionFactor = setting({
  name: 'cf-expansion-factor',
  summary: 'The expansion of a cuckoo filter that is created without one. With 0 it does not grow.',
  type: integer(0, MAX_EXPANSION),
  default: 1,
});

export const cfMaxExpansions = setting({
  name: 'cf-max-expansions',
  summary: 'A cuckoo filter with this many layers takes no more items.',
  type: integer(1, 65_536),
  default: 32,
});

export const SKETCH_SETTINGS = [
  bfErrorRate,
  bfInitialSize,
  bfExpansionFactor,
  cfInitialSize,
  cfBucketSize,
  cfMaxIterations,
  cfExpansionFactor,
  cfMaxExpansions,
];
