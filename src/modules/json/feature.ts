import type { Feature } from '../../engine/engine.ts';
import { arrappend, arrindex, arrinsert, arrpop, arrtrim } from './commands/arrays.ts';
import { clear, del, forget } from './commands/delete.ts';
import { debug, resp, type } from './commands/describe.ts';
import { get, mget } from './commands/get.ts';
import { arrlen, objkeys, objlen, strlen } from './commands/lengths.ts';
import { numincrby, nummultby, numpowby } from './commands/numbers.ts';
import { strappend, toggle } from './commands/scalars.ts';
import { merge, mset, set } from './commands/set.ts';
import { JsonType } from './type.ts';

// For other modules, which read documents and never change them.
export type { Json } from './document.ts';
export { isStatic, type JsonPath } from './path/path.ts';
export { STOP } from './path/selection.ts';
export { compilePath } from './path/syntax.ts';
export type { JsonKind, JsonNode } from './storage/node.ts';
export { JsonType };

export const json: Feature = {
  types: [JsonType],
  install({ commands, modules }) {
    commands.add('json', [
      ...[set, mset, merge, get, mget, del, forget, clear, type, resp, debug],
      ...[numincrby, nummultby, numpowby, toggle, strappend, strlen, objlen, objkeys],
      ...[arrappend, arrinsert, arrpop, arrtrim, arrindex, arrlen],
    ]);
    modules.push({ name: 'ReJSON', version: 80800 });
  },
};
