import { RdbType } from '../../codec/codes.ts';
import type { KeyCommands } from '../../codec/key-commands.ts';
import { cellOf } from '../cell.ts';
import type { RdbForm, Writer } from '../value-type.ts';
import type { StringValue } from './string-value.ts';

// Only a string with an allocation of its own is large enough to be frozen.

export const rdb: RdbForm<StringValue> = {
  typeOf: () => RdbType.string,
  save(string, out, freezer) {
    if (freezer.isStill) return void out.string(string.bytes());
    return out.frozenString(freezer.bytes(cellOf(string).pointer, string.bytes()));
  },
  // A short string lies in its key's entry, so whoever makes that entry reads the string first.
  loaders: {},
};

export const rewrite: Writer<StringValue, KeyCommands> = (string, out, freezer) => {
  out.command(['SET', out.key], 1);
  if (freezer.isStill) return void out.argument(string.bytes());
  return out.frozenArgument(freezer.bytes(cellOf(string).pointer, string.bytes()));
};
