import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Feature } from '../../engine/engine.ts';
import type { Dialer } from '../../engine/host.ts';
import type { Slice } from '../../protocol/slice.ts';
import { dumpValue } from '../../rdb/payload.ts';
import { ValueLoaders } from '../../rdb/value-loaders.ts';
import { Compressor } from '../../structures/packs/lzf.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { Value } from '../../values/value.ts';
import { debugObject } from './debug-object.ts';
import { propagateInterrupted } from './interrupted-write.ts';
import { migrateCommand } from './migrate.ts';
import { restoreCommand } from './restore.ts';
import { TargetLinks } from './target-links.ts';

const PRUNE_PERIOD_MS = 1000;

/** The commands that serialize values, and move them to other servers. */
export const dumpCommands = (dialer: Dialer): Feature => ({
  install({ background, commands, config, debug, effects, executor, info, keyspace, stats, timer }) {
    const { gate } = keyspace;
    const isOn = (settingName: string): boolean => config.byName.get(settingName)?.value === true;
    let loaders: ValueLoaders | undefined;
    let compressor: Compressor | undefined;
    const serialize = (value: ReadOnly<Value>): Slice => {
      compressor ??= new Compressor();
      return dumpValue(value, gate.store, isOn('rdbcompression') ? compressor : undefined);
    };
    const dump = command({
      name: 'dump',
      summary: 'Serialize a value, for RESTORE here or in Redis.',
      syntax: 'key',
      since: '2.6.0',
      arity: 2,
      flags: ['readonly'],
      tips: ['nondeterministic_output'],
      keys: firstKey('RO', 'access'),
      run({ args, db, reply }) {
        const value = db.read(args.at(1));
        if (value) reply.bulk(serialize(value));
        else reply.null();
      },
    });
    const restore = restoreCommand({
      payloadChecked: () => void stats.counters.checkedPayloads++,
      keyExpired: () => void gate.stats.expiredKeys++,
      loaders() {
        loaders ??= new ValueLoaders(gate.store.types);
        return loaders;
      },
      dump: serialize,
      deleteCommand: () => (isOn('lazyfree-lazy-server-del') ? 'UNLINK' : 'DEL'),
    });
    executor.interrupted.listen((write) => propagateInterrupted(write, keyspace, effects, serialize));
    const links = new TargetLinks(dialer, timer);
    const migrate = migrateCommand({
      links,
      dump: serialize,
      isTls: () => isOn('tls-cluster'),
      isCluster: () => isOn('cluster-enabled'),
    });
    background.every(PRUNE_PERIOD_MS, () => links.prune());
    info.add('Stats', () => ({
      migrate_cached_sockets: links.openCount,
      dump_payload_sanitizations: stats.counters.checkedPayloads,
    }));
    commands.add('generic', [dump, restore, migrate]);
    commands.add('server', [
      command({
        ...restore,
        name: 'restore-asking',
        summary: 'RESTORE a key of a slot that is being imported.',
        since: '3.0.0',
        flags: [...restore.flags, 'asking'],
      }),
    ]);
    debug.add(debugObject(serialize, gate.store.limits));
  },
});
