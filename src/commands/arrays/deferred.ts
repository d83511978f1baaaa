import type { FeaturePart } from '../../engine/engine.ts';
import { ArrayType } from '../../values/array/array-value.ts';
import { arop } from './aggregate.ts';
import { arinsert, arlastitems, arnext, arring, arseek } from './cursor.ts';
import { argrep } from './grep.ts';
import { arcount, arget, argetrange, arinfo, arlen, armget, arscan } from './read.ts';
import { ardel, ardelrange, armset, arset } from './write.ts';

export const arrays: FeaturePart = {
  types: [ArrayType],
  install({ commands }) {
    commands.add('array', [arset, armset, ardel, ardelrange, arinsert, arring, arseek, arnext, arlastitems]);
    commands.add('array', [arget, armget, argetrange, arscan, arlen, arcount, arinfo, arop, argrep]);
  },
};
