import type { Engine } from '../engine/engine.ts';
import type { ReplyTree } from './reply-tree.ts';

/** The built-in modules as MODULE LIST and HELLO show them. */
export function moduleRows(modules: Engine['modules']): ReplyTree {
  return modules.map(({ name, version }) => ({ name, ver: version, path: '', args: [] }));
}
