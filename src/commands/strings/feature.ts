import type { Feature } from '../../engine/engine.ts';
import { get } from './get.ts';
import { set } from './set.ts';

export const stringCommands: Feature = {
  install({ commands }) {
    commands.add('string', [get, set]);
  },
};
