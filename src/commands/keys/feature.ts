import type { Feature } from '../../engine/engine.ts';
import { databaseCommands, lazyUserFlush } from './databases.ts';
import { keyDebugCommands } from './debug.ts';
import { del, exists, touch, type, unlink } from './existence.ts';
import { keys, randomkey, scan } from './listing.ts';
import { movingCommands } from './moving.ts';
import { OBJECT_COMMANDS } from './object.ts';
import { TTL_COMMANDS } from './ttl.ts';

export const keyCommands: Feature = {
  settings: [lazyUserFlush],
  install({ background, commands, config, debug, keyspace, lifecycle }) {
    commands.add('generic', [del, unlink, exists, touch, type, keys, scan, randomkey]);
    commands.add('generic', [...TTL_COMMANDS, ...OBJECT_COMMANDS, ...movingCommands(keyspace.databases)]);
    commands.add('server', databaseCommands({ background, config, keyspace, lifecycle }));
    debug.add(...keyDebugCommands(keyspace));
  },
};
