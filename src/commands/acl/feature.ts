import type { Feature } from '../../engine/engine.ts';
import { hello } from './hello.ts';

export const accessControl: Feature = {
  install({ commands }) {
    commands.add('connection', [hello]);
  },
};
