import type { FeaturePart } from '../../engine/engine.ts';
import { add, insert, madd, reserve } from './bloom/add.ts';
import { card, exists, info, mexists } from './bloom/query.ts';
import { BloomType } from './bloom/type.ts';

export const allSketches: FeaturePart = {
  types: [BloomType],
  install({ commands }) {
    commands.add('bloom', [reserve, add, madd, insert, exists, mexists, card, info]);
  },
};
