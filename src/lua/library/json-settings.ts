import { ArgumentFault } from '../errors.ts';
import type { Value } from '../values.ts';
import { type Args, intArg, isGiven, type Native, optionArg } from './arguments.ts';

const MAX_INT = 2 ** 31 - 1;

/** A table whose metatable has this field is encoded as an array, even if it is empty. */
export const ARRAY_MARK = '__is_cjson_array';

/** The settings of one cjson module. They last from script to script, as in Redis. */
export class JsonSettings {
  convertsSparse: boolean | string = false;
  sparseRatio = 2;
  sparseSafe = 10;
  encodeMaxDepth = 1000;
  decodeMaxDepth = 1000;
  precision = 14;
  /** Only remembered: there is no buffer to keep. */
  keepsBuffer: boolean | string = true;
  encodesInvalid: boolean | string = false;
  decodesInvalid: boolean | string = true;
  /** Whether a decoded array gets a metatable that keeps it an array once it is empty. */
  marksArrays: boolean | string = false;
}

type Setting<T> = { [K in keyof JsonSettings]: JsonSettings[K] extends T ? K : never }[keyof JsonSettings];
/** Takes a new value from an argument unless that is nil, and returns the value in force. */
type Accessor = (args: Args, index: number) => Value;

export function settingFunctions(settings: JsonSettings): Record<string, Native> {
  const integer =
    (name: Setting<number>, min: number, max = MAX_INT): Accessor =>
    (args, index) => {
      const value = intArg(args, index, settings[name]);
      if (value < min || value > max) throw new ArgumentFault(0, `expected integer between ${min} and ${max}`);
      settings[name] = value;
      return value;
    };
  const toggle =
    (name: Setting<boolean | string>, ...others: string[]): Accessor =>
    (args, index) => {
      if (isGiven(args, index)) {
        const value = args[index];
        const option = typeof value === 'boolean' ? value : optionArg(args, index, ['off', 'on', ...others]);
        settings[name] = option === 'on' || (option !== 'off' && option);
      }
      return settings[name];
    };
  const accessing =
    (...accessors: Accessor[]): Native =>
    (...args) => {
      if (args.length > accessors.length) throw new ArgumentFault(accessors.length, 'found too many arguments');
      return accessors.map((access, index) => access(args, index));
    };
  return {
    encode_sparse_array: accessing(toggle('convertsSparse'), integer('sparseRatio', 0), integer('sparseSafe', 0)),
    encode_max_depth: accessing(integer('encodeMaxDepth', 1)),
    decode_max_depth: accessing(integer('decodeMaxDepth', 1)),
    encode_number_precision: accessing(integer('precision', 1, 14)),
    encode_keep_buffer: accessing(toggle('keepsBuffer')),
    encode_invalid_numbers: accessing(toggle('encodesInvalid', 'null')),
    decode_array_with_array_mt: accessing(toggle('marksArrays')),
    decode_invalid_numbers: accessing(toggle('decodesInvalid')),
  };
}
