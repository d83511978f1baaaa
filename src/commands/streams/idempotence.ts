import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, NO_SUCH_KEY, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import {
  type IdempotenceLimits,
  MAX_DURATION_SECONDS,
  MAX_MESSAGES_PER_PRODUCER,
} from '../../values/stream/idempotence.ts';
import { StreamType } from '../../values/stream/stream-value.ts';
import { idAt } from './id-arguments.ts';

const NO_PARAMETER = new CommandError('ERR At least one parameter must be specified');
const NO_PRODUCER = new CommandError('ERR producer ID must be non-empty');
const NO_MESSAGE_NAME = new CommandError('ERR idempotent ID must be non-empty');
const NO_ENTRY = new CommandError('ERR No such message in stream');
const NAME_TAKEN = new CommandError('ERR IID already exists for this producer with a different stream ID');

/** The value of the parameter at `index`. `earlier` is its value if it was given before. */
function limitAt(args: Args, index: number, earlier: number | undefined, max: number, unit: string): number {
  if (earlier !== undefined) throw new CommandError(`ERR ${args.text(index).toUpperCase()} specified multiple times`);
  const value = args.integer(index + 1);
  if (value >= 1 && value <= max) return value;
  throw new CommandError(`ERR ${args.text(index).toUpperCase()} must be between 1 and ${max} ${unit}`);
}

function parseLimits(args: Args, current: IdempotenceLimits): IdempotenceLimits {
  if (args.count === 2) throw NO_PARAMETER;
  let seconds: number | undefined;
  let messages: number | undefined;
  for (let i = 2; i < args.count; i += 2) {
    if (i + 1 === args.count) throw SYNTAX_ERROR;
    if (args.is(i, 'idmp-duration')) seconds = limitAt(args, i, seconds, MAX_DURATION_SECONDS, 'seconds');
    else if (args.is(i, 'idmp-maxsize')) messages = limitAt(args, i, messages, MAX_MESSAGES_PER_PRODUCER, 'entries');
    else throw SYNTAX_ERROR;
  }
  return { durationSeconds: seconds ?? current.durationSeconds, maxMessages: messages ?? current.maxMessages };
}

export const xcfgset = command({
  name: 'xcfgset',
  summary: "Set for how long a stream remembers its producers' messages, and how many. A change forgets them all.",
  syntax: 'key [IDMP-DURATION seconds] [IDMP-MAXSIZE count]',
  since: '8.6.0',
  arity: -2,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'update'),
  run({ args, db, reply }) {
    const stream = db.edit(args.at(1), StreamType);
    if (!stream) throw NO_SUCH_KEY;
    const current = stream.idempotenceLimits;
    const limits = parseLimits(args, current);
    if (limits.durationSeconds !== current.durationSeconds || limits.maxMessages !== current.maxMessages) {
      stream.startIdempotence().setLimits(limits);
      db.changedUnwatched(stream);
    }
    reply.ok();
  },
});

export const xidmprecord = command({
  name: 'xidmprecord',
  summary: "Remember an entry as a producer's message. Replication and the AOF use this.",
  syntax: 'key producer-id idempotent-id id',
  since: '8.6.2',
  arity: 5,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'update'),
  run({ args, client, db, reply, time }) {
    const stream = db.edit(args.at(1), StreamType);
    if (!stream) throw NO_SUCH_KEY;
    const producer = args.at(2);
    const name = args.at(3);
    const id = idAt(args, 4);
    if (producer.length === 0) throw NO_PRODUCER;
    if (name.length === 0) throw NO_MESSAGE_NAME;
    // A master may have forgotten a message sooner than its replica, and an AOF may name an entry that has gone.
    if (!client.mustBeObeyed) {
      if (!stream.find(id)) throw NO_ENTRY;
      const known = stream.findMessage(producer, name, time);
      if (known && known.compare(id) !== 0) throw NAME_TAKEN;
      if (known) return reply.ok();
    }
    stream.rememberMessage(producer, { name, id });
    db.changedUnwatched(stream);
    reply.ok();
  },
});
