import { ArgumentFault, LibraryFault } from '../errors.ts';
import type { LuaState } from '../runtime/state.ts';
import type { Table } from '../table.ts';
import type { Results, Value } from '../values.ts';
import { integerArg, library, requireValueRoom, stringArg } from './arguments.ts';
import { MsgpackDecoder } from './msgpack-decoder.ts';
import { MsgpackEncoder } from './msgpack-encoder.ts';

/** The interface of lua-cmsgpack 0.4.0. */
export function openCmsgpack(state: LuaState): Table {
  return library({
    pack(...args) {
      if (args.length === 0) throw new ArgumentFault(-1, 'MessagePack pack needs input.');
      return new MsgpackEncoder(state).run(args);
    },
    unpack: (...args) => unpack(state, stringArg(args, 0), 0, 0),
    unpack_one: (...args) => unpack(state, stringArg(args, 0), 1, integerArg(args, 1, 0)),
    unpack_limit: (...args) => unpack(state, stringArg(args, 0), integerArg(args, 1), integerArg(args, 2, 0)),
  }).assign({ _NAME: 'cmsgpack', _VERSION: 'lua-cmsgpack 0.4.0' });
}

/** With a limit or an offset, the results start with the offset to go on from, which is -1 at the end. */
function unpack(state: LuaState, bytes: string, limit: number, offset: number): Results {
  const { length } = bytes;
  if (offset < 0 || limit < 0) {
    throw new LibraryFault(`Invalid request to unpack with offset of ${offset} and limit of ${length}.`);
  }
  if (offset > length) throw new LibraryFault(`Start offset ${offset} greater than input length ${length}.`);
  const all = limit === 0 && offset === 0;
  const decoder = new MsgpackDecoder(state, bytes, offset);
  const values: Value[] = [];
  while (decoder.at < length && (all || values.length < limit)) {
    requireValueRoom(values.length + 2, 'too many return values at once; use unpack_one or unpack_limit instead.');
    values.push(decoder.next());
  }
  if (all) return values.length === 1 ? values[0] : values;
  return [decoder.at === length ? -1 : decoder.at, ...values];
}
