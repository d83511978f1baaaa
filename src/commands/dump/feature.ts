import { command } from '../../engine/command.ts';
import type { Feature } from '../../engine/engine.ts';
import { firstKey } from '../../engine/key-spec.ts';
import type { Slice } from '../../protocol/slice.ts';
import { Compressor } from '../../rdb/lzf.ts';
import { dumpValue } from '../../rdb/payload.ts';
import type { Value } from '../../values/value.ts';
import { debugObject } from './debug-object.ts';
import { restoreCommand } from './restore.ts';

/** The commands that serialize one value. */
export const dumpCommands: Feature = {
  install({ commands, config, debug, keyspace: { gate } }) {
    const isOn = (settingName: string): boolean => config.byName.get(settingName)?.value === true;
    let compressor: Compressor | undefined;
    const serialize = (value: Value): Slice => {
      compressor ??= new Compressor();
      return dumpValue(value, isOn('rdbcompression') ? compressor : undefined);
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
        const value = db.readAny(args.at(1));
        if (value) reply.bulk(serialize(value));
        else reply.null();
      },
    });
    const restore = restoreCommand({
      access: gate.access,
      dump: serialize,
      deleteCommand: () => (isOn('lazyfree-lazy-server-del') ? 'UNLINK' : 'DEL'),
    });
    commands.add('generic', [dump, restore]);
    commands.add('server', [
      command({
        ...restore,
        name: 'restore-asking',
        summary: 'RESTORE a key of a slot that is being imported.',
        since: '3.0.0',
        flags: [...restore.flags, 'asking'],
      }),
    ]);
    debug.add(debugObject(serialize));
  },
};
