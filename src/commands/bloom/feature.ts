import type { Feature } from '../../engine/engine.ts';
import { add, insert, madd, reserve } from './add.ts';
import { card, exists, info, mexists } from './query.ts';

export const bloomCommands: Feature = {
  install({ commands }) {
    commands.add('bloom', [reserve, add, madd, insert, exists, mexists, card, info]);
  },
};
