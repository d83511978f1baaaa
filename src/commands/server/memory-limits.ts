import type { Feature } from '../../engine/engine.ts';
import { ClientEviction } from '../../engine/memory/client-eviction.ts';
import { KeyEviction } from '../../engine/memory/key-eviction.ts';
import * as settings from '../../engine/memory/settings.ts';
import { humanBytes } from './memory-figures.ts';

/** `maxmemory` and `maxmemory-clients`. */
export const memoryLimits: Feature = {
  settings: Object.values(settings),
  install(engine) {
    const { config, info, keyspace, stats } = engine;
    const keys = new KeyEviction(engine);
    const clients = new ClientEviction(engine);
    const limit = config.of(settings.maxmemory);
    const policy = config.of(settings.maxmemoryPolicy);
    const clientLimit = config.of(settings.maxmemoryClients);
    const applyLimits = (): void => {
      keys.limitBytes = limit.value;
      clients.limitBytes = clientLimit.value < 0 ? (limit.value * -clientLimit.value) / 100 : clientLimit.value;
    };
    policy.bind(keys.victims, 'policy');
    limit.follow(applyLimits);
    clientLimit.onChange(applyLimits);
    config.of(settings.maxmemorySamples).bind(keys.victims, 'samples');
    config.of(settings.maxmemoryEvictionTenacity).bind(keys, 'tenacity');
    config.of(settings.lfuLogFactor).bind(keyspace.gate.access, 'logFactor');
    config.of(settings.lfuDecayTime).bind(keyspace.gate.access, 'decayMinutes');
    config.of(settings.lazyfreeLazyEviction).follow((isLazy) => {
      keys.deletion = isLazy ? 'UNLINK' : 'DEL';
    });

    stats.wasReset.listen(() => {
      keys.evictedKeys = 0;
      keys.exceeded.reset();
      clients.evictedClients = 0;
    });
    info.add('Memory', () => ({
      maxmemory: limit.format(),
      maxmemory_human: humanBytes(limit.value),
      maxmemory_policy: policy.value,
    }));
    info.add('Stats', () => ({
      evicted_keys: keys.evictedKeys,
      evicted_clients: clients.evictedClients,
      total_eviction_exceeded_time: keys.exceeded.totalMs,
      current_eviction_exceeded_time: keys.exceeded.currentMs,
    }));
  },
};
