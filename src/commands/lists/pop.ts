import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { countedKeys, firstKey, keyRange } from '../../engine/dispatch/key-spec.ts';
import { wrongArity } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import { HEAD, ListType, type ListValue, opposite, type Side, TAIL } from '../../values/list/list-value.ts';
import { timeoutFromSeconds } from '../blocking-timeout.ts';
import { popCountAt } from '../counts.ts';
import { type MultiPop, multiPopAt } from '../multi-pop.ts';
import { POP_COMMANDS, POP_EVENTS, SIDE_KEYWORDS, SIDE_NAMES } from './sides.ts';

/** Removes elements that a list has, and replies with each. */
function popElements({ db, reply }: Call, list: ListValue, side: Side, count: number): void {
  const cursor = list.seekEnd(side);
  reply.bulk(cursor.read());
  for (let i = 1; i < count; i++) {
    cursor.step(opposite(side));
    reply.bulk(cursor.read());
  }
  list.pop(side, count);
  db.changed(list, POP_EVENTS[side], count);
}

/** Opens the first list that exists, and begins the reply with its key. */
function openFirst({ db, reply }: Call, keys: readonly Slice[]): ListValue | undefined {
  for (const key of keys) {
    const list = db.edit(key, ListType);
    if (!list) continue;
    reply.array(2);
    reply.bulk(key);
    return list;
  }
  return undefined;
}

/** Returns false if there was nothing to pop. */
function popFromFirst(call: Call, request: MultiPop<string>): boolean {
  const list = openFirst(call, request.keys);
  if (!list) return false;
  const side = request.end === SIDE_KEYWORDS[HEAD] ? HEAD : TAIL;
  const count = Math.min(request.count, list.length);
  call.effects.instead(POP_COMMANDS[side], call.db.keyOf(list), count);
  call.reply.array(count);
  popElements(call, list, side, count);
  return true;
}

function pop(name: string, side: Side): CommandSpec {
  return command({
    name,
    summary: `Remove elements from the ${SIDE_NAMES[side]} of a list and return them.`,
    syntax: 'key [count]',
    since: '1.0.0',
    arity: -2,
    flags: ['write', 'fast'],
    keys: firstKey('RW', 'access', 'delete'),
    run(call) {
      const { args, db, reply } = call;
      if (args.count > 3) throw wrongArity(name);
      const wanted = args.count === 3 ? popCountAt(args, 2) : undefined;
      const list = db.edit(args.at(1), ListType);
      if (wanted === undefined) return list ? popElements(call, list, side, 1) : reply.null();
      if (!list) return reply.nullArray();
      const count = Math.min(wanted, list.length);
      reply.array(count);
      if (count > 0) popElements(call, list, side, count);
    },
  });
}

function blockingPop(name: string, side: Side): CommandSpec {
  return command({
    name,
    summary: `Remove and return the ${SIDE_NAMES[side]} of the first list that exists, or wait for one.`,
    syntax: 'key [key ...] timeout',
    since: '2.0.0',
    arity: -3,
    flags: ['write', 'blocking'],
    keys: keyRange({ first: 1, last: -2 }, 'RW', 'access', 'delete'),
    run(call) {
      const { args, blocking, client, db, effects } = call;
      const timeoutMs = timeoutFromSeconds(call, args.count - 1);
      const keys = args.range(1, args.count - 1);
      const list = openFirst(call, keys);
      if (!list) return blocking.waitForKeys(client, { keys, type: ListType, timeoutMs, args });
      effects.instead(POP_COMMANDS[side], db.keyOf(list));
      popElements(call, list, side, 1);
    },
  });
}

const lmpop = command({
  name: 'lmpop',
  summary: 'Remove and return elements from one end of the first list that exists.',
  syntax: 'numkeys key [key ...] <LEFT | RIGHT> [COUNT count]',
  since: '7.0.0',
  arity: -4,
  flags: ['write'],
  keys: countedKeys(1, 'RW', 'access', 'delete'),
  run(call) {
    if (!popFromFirst(call, multiPopAt(call.args, 1, SIDE_KEYWORDS))) call.reply.nullArray();
  },
});

const blmpop = command({
  name: 'blmpop',
  summary: 'Remove and return elements from one end of the first list that exists, or wait for one.',
  syntax: 'timeout numkeys key [key ...] <LEFT | RIGHT> [COUNT count]',
  since: '7.0.0',
  arity: -5,
  flags: ['write', 'blocking'],
  keys: countedKeys(2, 'RW', 'access', 'delete'),
  run(call) {
    const { args, blocking, client } = call;
    const request = multiPopAt(args, 2, SIDE_KEYWORDS);
    const timeoutMs = timeoutFromSeconds(call, 1);
    if (!popFromFirst(call, request))
      blocking.waitForKeys(client, { keys: request.keys, type: ListType, timeoutMs, args });
  },
});

export const popCommands = [
  pop('lpop', HEAD),
  pop('rpop', TAIL),
  blockingPop('blpop', HEAD),
  blockingPop('brpop', TAIL),
  lmpop,
  blmpop,
];
