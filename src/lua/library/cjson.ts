import { ArgumentFault } from '../errors.ts';
import type { LuaState } from '../runtime/state.ts';
import type { Table } from '../table.ts';
import { NullPointer } from '../values.ts';
import { type Args, library, stringArg } from './arguments.ts';
import { JsonDecoder } from './json-decoder.ts';
import { JsonEncoder } from './json-encoder.ts';
import { JsonSettings, settingFunctions } from './json-settings.ts';

const MODULE_BYTES = 4096;

/** lua-cjson 2.1.0. */
export function openCjson(state: LuaState, jsonNull = new NullPointer()): Table {
  const settings = new JsonSettings();
  state.charge(MODULE_BYTES);
  return library({
    ...settingFunctions(settings),
    encode: (...args) => new JsonEncoder(state, settings).run(single(args)),
    decode: (...args) => new JsonDecoder(state, settings, stringArg(single(args), 0), jsonNull).decode(),
    new: () => openCjson(state, jsonNull),
  }).assign({ null: jsonNull, _NAME: 'cjson', _VERSION: '2.1.0' });
}

function single(args: Args): Args {
  if (args.length !== 1) throw new ArgumentFault(0, 'expected 1 argument');
  return args;
}
