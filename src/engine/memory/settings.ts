import { EVICTION_POLICIES } from '../../keyspace/eviction/victims.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { UINT64_MAX } from '../../protocol/uint64.ts';
import { INT32_MAX } from '../config/core-settings.ts';
import { setting } from '../config/setting.ts';
import { ConfigError, integer, memory, oneOf, type SettingType, yesNo } from '../config/setting-types.ts';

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
  summary: 'The most memory that data and clients may take, or 0 for no limit.',
  type: memory(0, UINT64_MAX),
  default: 0,
});

export const maxmemoryPolicy = setting({
  name: 'maxmemory-policy',
  summary: 'Which keys go when memory is full.',
  type: oneOf(...EVICTION_POLICIES),
  default: 'noeviction',
});

export const maxmemorySamples = setting({
  name: 'maxmemory-samples',
  summary: 'How many keys are compared to choose one to evict.',
  type: integer(1, 64),
  default: 5,
});

export const maxmemoryEvictionTenacity = setting({
  name: 'maxmemory-eviction-tenacity',
  summary: 'How long eviction may keep a command waiting.',
  type: integer(0, 100),
  default: 10,
});

export const maxmemoryClients = setting({
  name: 'maxmemory-clients',
  summary: "The most memory that all clients' buffers may take, or 0 for no limit.",
  type: sizeOrPercentage,
  default: 0,
});

export const lazyfreeLazyEviction = setting({
  name: 'lazyfree-lazy-eviction',
  summary: 'Whether an eviction is propagated as UNLINK instead of DEL.',
  type: yesNo,
  default: false,
});

export const lfuLogFactor = setting({
  name: 'lfu-log-factor',
  summary: "How slowly a key's access counter grows.",
  type: integer(0, INT32_MAX),
  default: 10,
});

export const lfuDecayTime = setting({
  name: 'lfu-decay-time',
  summary: "The idle minutes that take one off a key's access counter.",
  type: integer(0, INT32_MAX),
  default: 1,
});
