import type { FeaturePart } from '../../engine/engine.ts';
import { vcard, vdim, vemb, vgetattr, vinfo, vismember, vlinks } from './commands/describe.ts';
import { vrandmember, vrange } from './commands/list.ts';
import { vsim } from './commands/similar.ts';
import { vadd, vrem, vsetattr } from './commands/write.ts';
import { VectorSetType } from './type.ts';

export const allVectorSets: FeaturePart = {
  types: [VectorSetType],
  install({ commands }) {
    commands.add('vector-set', [
      ...[vadd, vrem, vsetattr, vsim, vrange, vrandmember],
      ...[vcard, vdim, vinfo, vismember, vemb, vgetattr, vlinks],
    ]);
  },
};
