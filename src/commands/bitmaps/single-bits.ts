import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { bytesThrough, flipBit, getBit } from '../../values/bitmap/bits.ts';
import { StringType } from '../../values/string/string-value.ts';
import { bitOffsetAt } from './bit-offset.ts';

const BAD_BIT = new CommandError('ERR bit is not an integer or out of range');

export const getbit = command({
  name: 'getbit',
  summary: 'Get one bit of a string.',
  syntax: 'key offset',
  since: '2.2.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const offset = bitOffsetAt(call, 2);
    const string = call.db.read(call.args.at(1), StringType);
    call.reply.integer(string ? getBit(string.bytes(), offset) : 0);
  },
});

export const setbit = command({
  name: 'setbit',
  summary: 'Set one bit of a string, which grows as needed, and get what it was.',
  syntax: 'key offset value',
  since: '2.2.0',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'access', 'update'),
  run(call) {
    const { args, db, reply } = call;
    const offset = bitOffsetAt(call, 2);
    const bit = args.integerIn(3, 0, 1, BAD_BIT);
    const string = db.editOrCreate(args.at(1), StringType);
    const oldLength = string.length;
    const bytes = string.writableBytes(bytesThrough(offset), bytesThrough(offset) - 1);
    const oldBit = getBit(bytes, offset);
    if (oldBit !== bit) flipBit(bytes, offset);
    if (oldBit !== bit || bytes.length > oldLength) db.changed(string, 'setbit');
    reply.integer(oldBit);
  },
});
