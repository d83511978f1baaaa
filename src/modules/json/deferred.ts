import type { FeaturePart } from '../../engine/engine.ts';
import { arrappend, arrindex, arrinsert, arrpop, arrtrim } from './commands/arrays.ts';
import { clear, del, forget } from './commands/delete.ts';
import { debug, resp, type } from './commands/describe.ts';
import { get, mget } from './commands/get.ts';
import { arrlen, objkeys, objlen, strlen } from './commands/lengths.ts';
import { numincrby, nummultby, numpowby } from './commands/numbers.ts';
import { strappend, toggle } from './commands/scalars.ts';
import { merge, mset, set } from './commands/set.ts';
import { JsonType } from './type.ts';

export const documents: FeaturePart = {
  types: [JsonType],
  install({ commands }) {
    commands.add('json', [
      ...[set, mset, merge, get, mget, del, forget, clear, type, resp, debug],
      ...[numincrby, nummultby, numpowby, toggle, strappend, strlen, objlen, objkeys],
      ...[arrappend, arrinsert, arrpop, arrtrim, arrindex, arrlen],
    ]);
  },
};
