import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { keyAt } from '../../engine/dispatch/key-spec.ts';
import { HEAD, ListType, type Side, TAIL } from '../../values/list/list-value.ts';
import { timeoutFromSeconds } from '../blocking-timeout.ts';
import { POP_EVENTS, PUSH_EVENTS, sideAt } from './sides.ts';

const SOURCE_AND_DESTINATION = [keyAt(1, 'RW', 'access', 'delete'), keyAt(2, 'RW', 'insert')];

/** Moves one element and replies with it. Returns false if the source does not exist. */
function move({ args, db, reply }: Call, from: Side, to: Side): boolean {
  const source = db.edit(args.at(1), ListType);
  if (!source) return false;
  const destination = db.editOrCreate(args.at(2), ListType);
  const element = source.seekEnd(from).read();
  db.reserve(element.length);
  reply.bulk(element);
  if (args.at(1).equals(args.at(2))) {
    source.rotate(from, to);
  } else {
    destination.push(to, element);
    source.pop(from, 1);
  }
  // A move counts as one change.
  db.changed(destination, PUSH_EVENTS[to], 0);
  db.changed(source, POP_EVENTS[from]);
  return true;
}

function moveOrWait(call: Call, from: Side, to: Side, plainName: string): void {
  const { args, blocking, client, effects, reply } = call;
  const timeoutMs = timeoutFromSeconds(call, args.count - 1);
  if (move(call, from, to)) effects.instead(plainName, ...args.range(1, args.count - 1));
  else if (client.canBlock) blocking.waitForKeys(client, { keys: [args.at(1)], type: ListType, timeoutMs, args });
  else reply.null();
}

export const lmove = command({
  name: 'lmove',
  summary: 'Move an element from one end of a list to one end of another, and return it.',
  syntax: 'source destination <LEFT | RIGHT> <LEFT | RIGHT>',
  since: '6.2.0',
  arity: 5,
  flags: ['write', 'denyoom'],
  keys: SOURCE_AND_DESTINATION,
  run(call) {
    if (!move(call, sideAt(call.args, 3), sideAt(call.args, 4))) call.reply.null();
  },
});

export const rpoplpush = command({
  name: 'rpoplpush',
  summary: 'Move the tail of a list to the head of another, and return it.',
  syntax: 'source destination',
  since: '1.2.0',
  arity: 3,
  flags: ['write', 'denyoom'],
  keys: SOURCE_AND_DESTINATION,
  run(call) {
    if (!move(call, TAIL, HEAD)) call.reply.null();
  },
});

export const blmove = command({
  name: 'blmove',
  summary: 'Move an element from one end of a list to one end of another, or wait for one.',
  syntax: 'source destination <LEFT | RIGHT> <LEFT | RIGHT> timeout',
  since: '6.2.0',
  arity: 6,
  flags: ['write', 'denyoom', 'blocking'],
  keys: SOURCE_AND_DESTINATION,
  run: (call) => moveOrWait(call, sideAt(call.args, 3), sideAt(call.args, 4), 'LMOVE'),
});

export const brpoplpush = command({
  name: 'brpoplpush',
  summary: 'Move the tail of a list to the head of another, or wait for one.',
  syntax: 'source destination timeout',
  since: '2.2.0',
  arity: 4,
  flags: ['write', 'denyoom', 'blocking'],
  keys: SOURCE_AND_DESTINATION,
  run: (call) => moveOrWait(call, TAIL, HEAD, 'RPOPLPUSH'),
});
