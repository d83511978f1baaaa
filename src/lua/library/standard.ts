import type { LuaState } from '../runtime/state.ts';
import { library } from './arguments.ts';
import { openBase } from './base.ts';
import { openBit } from './bit.ts';
import { openCjson } from './cjson.ts';
import { openCmsgpack } from './cmsgpack.ts';
import { openCoroutine } from './coroutine.ts';
import { openEnvironments } from './environments.ts';
import { openMath } from './math.ts';
import { openProtectedCalls } from './protected-calls.ts';
import { openString } from './string.ts';
import { openStruct } from './struct.ts';
import { openTable } from './table.ts';

/** Fills the globals with the libraries that Redis gives scripts. None of them reaches a file or a process. */
export function openLibraries(state: LuaState): void {
  openBase(state);
  openProtectedCalls(state);
  openEnvironments(state);
  state.globals.assign({
    coroutine: openCoroutine(state),
    string: openString(state),
    table: openTable(state),
    math: openMath(),
    os: library({ clock: () => state.host.clockSeconds() }),
    bit: openBit(),
    cjson: openCjson(state),
    cmsgpack: openCmsgpack(state),
    struct: openStruct(state),
  });
  state.stringMetatable.freeze();
}
