import type { FeaturePart } from '../../engine/engine.ts';
import { bitfield, bitfieldRo } from './bitfield.ts';
import { bitop } from './bitop.ts';
import { bitcount, bitpos } from './ranges.ts';
import { getbit, setbit } from './single-bits.ts';

export const bitmaps: FeaturePart = {
  install({ commands }) {
    commands.add('bitmap', [setbit, getbit, bitcount, bitpos, bitop, bitfield, bitfieldRo]);
  },
};
