import { INT64_MAX } from '../protocol/integer.ts';
import { setting } from './config/setting.ts';
import { ConfigError, integer, memory, oneOf, restricted, type SettingType, yesNo } from './config/setting-types.ts';
import { INT32_MAX } from './core-settings.ts';
import type { Feature } from './engine.ts';

const UINT64_MAX = 2n ** 64n - 1n;

/** A size, or as a negative number a percentage of maxmemory. */
const sizeOrPercentage: SettingType<number> = {
  description: 'size or percentage',
  parse([word]) {
    if (/^\d+%$/.test(word)) {
      const percent = Number.parseInt(word, 10);
      if (percent > 100) throw new ConfigError('percentage argument must be less or equal to 100');
      return 0 - percent;
    }
    if (!/^\d+(b|[kmg]b?)?$/i.test(word)) throw new ConfigError('argument must be a memory or percent value');
    return memory(0, INT64_MAX).parse([word], 0);
  },
  format: (value) => (value < 0 ? `${-value}%` : memory(0, INT64_MAX).format(value)),
};

export const maxmemory = setting({
  name: 'maxmemory',
  summary: 'The most memory that data may take. Only 0, for no limit, is accepted.',
  type: restricted(memory(0, UINT64_MAX), (bytes) => bytes === 0, 'respite does not support a memory limit'),
  default: 0,
});

export const maxmemoryPolicy = setting({
  name: 'maxmemory-policy',
  summary: 'Which keys go when memory is full.',
  type: oneOf(
    'volatile-lru',
    'volatile-lfu',
    'volatile-random',
    'volatile-ttl',
    'allkeys-lru',
    'allkeys-lfu',
    'allkeys-random',
    'noeviction',
  ),
  default: 'noeviction',
});

/** Nothing is evicted, so a memory limit is refused. */
export const evictionSettings: Feature = {
  settings: [
    maxmemory,
    maxmemoryPolicy,
    setting({
      name: 'maxmemory-samples',
      summary: 'How many keys are compared to choose one to evict.',
      type: integer(1, 64),
      default: 5,
    }),
    setting({
      name: 'maxmemory-eviction-tenacity',
      summary: 'How long eviction may keep a command waiting.',
      type: integer(0, 100),
      default: 10,
    }),
    setting({
      name: 'maxmemory-clients',
      summary: "The most memory that all clients' buffers may take. Only 0, for no limit, is accepted.",
      type: restricted(sizeOrPercentage, (limit) => limit === 0, 'respite does not support evicting clients'),
      default: 0,
    }),
    setting({
      name: 'lazyfree-lazy-eviction',
      summary: 'Whether an eviction is propagated as UNLINK instead of DEL.',
      type: yesNo,
      default: false,
    }),
    setting({
      name: 'lfu-log-factor',
      summary: "How slowly a key's access counter grows.",
      type: integer(0, INT32_MAX),
      default: 10,
    }),
    setting({
      name: 'lfu-decay-time',
      summary: "The idle minutes that take one off a key's access counter.",
      type: integer(0, INT32_MAX),
      default: 1,
    }),
  ],
};
