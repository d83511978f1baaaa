import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { HEAD, ListType, type ListValue, type Side, TAIL } from '../../values/list/list-value.ts';
import { PUSH_EVENTS, SIDE_NAMES } from './sides.ts';

function pushArguments({ args, db, reply }: Call, list: ListValue, side: Side): void {
  const count = args.count - 2;
  let totalBytes = 0;
  for (let i = 2; i < args.count; i++) totalBytes += args.lengthAt(i);
  list.expect(count, totalBytes);
  for (let i = 2; i < args.count; i++) list.pushExpected(side, args.at(i));
  db.changed(list, PUSH_EVENTS[side], count);
  reply.integer(list.length);
}

function push(name: string, side: Side): CommandSpec {
  return command({
    name,
    summary: `Add elements at the ${SIDE_NAMES[side]} of a list, one after the other.`,
    syntax: 'key element [element ...]',
    since: '1.0.0',
    arity: -3,
    flags: ['write', 'denyoom', 'fast'],
    keys: firstKey('RW', 'insert'),
    run: (call) => pushArguments(call, call.db.editOrCreate(call.args.at(1), ListType), side),
  });
}

function pushIfExists(name: string, side: Side): CommandSpec {
  return command({
    ...push(name, side),
    summary: `Add elements at the ${SIDE_NAMES[side]} of a list, but only if it exists.`,
    since: '2.2.0',
    run(call) {
      const list = call.db.edit(call.args.at(1), ListType);
      if (list) pushArguments(call, list, side);
      else call.reply.integer(0);
    },
  });
}

export const pushCommands = [
  push('lpush', HEAD),
  push('rpush', TAIL),
  pushIfExists('lpushx', HEAD),
  pushIfExists('rpushx', TAIL),
];
