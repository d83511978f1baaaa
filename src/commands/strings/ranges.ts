import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { MAX_STRING_BYTES } from '../../structures/strings/byte-string.ts';
import { StringType } from '../../values/string/string-value.ts';

const TOO_LONG = new CommandError('ERR string exceeds maximum allowed size (proto-max-bulk-len)');

function checkLength({ client, limits }: Call, length: number): void {
  if (length > MAX_STRING_BYTES || (length > limits.maxBulkBytes && !client.mustBeObeyed)) throw TOO_LONG;
}

export const strlen = command({
  name: 'strlen',
  summary: "Count a string's bytes.",
  syntax: 'key',
  since: '2.2.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO'),
  run: ({ args, db, reply }) => reply.integer(db.read(args.at(1), StringType)?.length ?? 0),
});

export const append = command({
  name: 'append',
  summary: 'Add bytes to the end of a string, creating it if need be.',
  syntax: 'key value',
  since: '2.0.0',
  arity: 3,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'insert'),
  run(call) {
    const { args, db, reply } = call;
    let string = db.edit(args.at(1), StringType);
    if (string) {
      checkLength(call, string.length + args.lengthAt(2));
      string.append(args.at(2));
    } else {
      string = db.setString(args.at(1), args.at(2));
    }
    db.changed(string, 'append');
    reply.integer(string.length);
  },
});

export const setrange = command({
  name: 'setrange',
  summary: 'Overwrite part of a string, padding it with zero bytes if it is too short.',
  syntax: 'key offset value',
  since: '2.2.0',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'update'),
  run(call) {
    const { args, db, reply } = call;
    const offset = args.integer(2);
    if (offset < 0) throw new CommandError('ERR offset is out of range');
    const string = db.editOrCreate(args.at(1), StringType);
    if (args.lengthAt(3) > 0) {
      checkLength(call, offset + args.lengthAt(3));
      string.overwrite(offset, args.at(3));
      db.changed(string, 'setrange');
    }
    reply.integer(string.length);
  },
});

export const getrange = command({
  name: 'getrange',
  summary: 'Read part of a string. Negative offsets count from its end.',
  syntax: 'key start end',
  since: '2.4.0',
  arity: 4,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    const start = args.integer(2);
    const end = args.integer(3);
    const string = db.read(args.at(1), StringType);
    if (!string || (start < 0 && end < 0 && args.int64(2) > args.int64(3))) return reply.text('');
    const { length } = string;
    const first = start < 0 ? Math.max(0, length + start) : start;
    const last = Math.min(end < 0 ? Math.max(0, length + end) : end, length - 1);
    if (first > last) reply.text('');
    else reply.bulk(string.range(first, last + 1));
  },
});

export const substr = command({ ...getrange, name: 'substr', summary: 'The old name of GETRANGE.', since: '1.0.0' });
