import type { Feature } from '../../engine/engine.ts';
import { databaseCommands } from './databases.ts';
import { del, exists, touch, type, unlink } from './existence.ts';

export const keyCommands: Feature = {
  install({ commands, keyspace }) {
    commands.add('generic', [del, unlink, exists, touch, type]);
    commands.add('server', databaseCommands(keyspace));
  },
};
