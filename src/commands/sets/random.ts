import type { Setting } from '../../engine/config/setting.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { SetType, type SetValue } from '../../values/set/set-value.ts';
import { popCountAt } from '../counts.ts';
import { drawElements, drawSize, randomCountAt } from '../random-elements.ts';
import { replyWithMembers } from './members.ts';

const MEMBERS_PER_EFFECT = 1024;
/** A set that loses this many members for each that it keeps gets the encoding of a new one, as in Redis. */
const REPACK_RATIO = 5;

export function spop(deletesLazily: Setting<boolean>): CommandSpec {
  return command({
    name: 'spop',
    summary: 'Remove random members from a set and return them.',
    syntax: 'key [count]',
    since: '1.0.0',
    arity: -2,
    flags: ['write', 'fast'],
    tips: ['nondeterministic_output'],
    keys: firstKey('RW', 'access', 'delete'),
    run(call) {
      const { args, db, reply } = call;
      if (args.count > 3) throw SYNTAX_ERROR;
      if (args.count === 3) return popMany(call, popCountAt(args, 2), deletesLazily.value ? 'UNLINK' : 'DEL');
      const set = db.edit(args.at(1), SetType);
      if (!set) return reply.null();
      popMembers(call, set, 1);
      db.changed(set, 'spop');
    },
  });
}

function popMany(call: Call, count: number, deleteCommand: string): void {
  const { args, db, effects, reply } = call;
  const set = db.edit(args.at(1), SetType);
  if (!set || count === 0) return reply.set(0);
  if (count >= set.length) {
    // Redis counts taking a whole set as a read too.
    replyWithMembers(reply, db.read(args.at(1), SetType));
    effects.instead(deleteCommand, args.at(1));
    db.changed(set, 'spop', set.length - 1);
    db.delete(args.at(1));
    return;
  }
  reply.set(count);
  popMembers(call, set, count);
  db.changed(set, 'spop', count);
  if (set.length * REPACK_RATIO <= count) set.tryListpack();
}

function popMembers({ args, effects, reply }: Call, set: SetValue, count: number): void {
  for (let i = 0; i < count; i++) {
    const member = set.memberAt(set.randomPlace());
    if (i % MEMBERS_PER_EFFECT === 0) effects.instead('SREM', args.at(1));
    effects.add(member);
    reply.bulk(member);
    set.delete(member);
  }
}

export const srandmember = command({
  name: 'srandmember',
  summary: 'Get random members of a set: distinct ones, or with a negative count ones that may repeat.',
  syntax: 'key [count]',
  since: '1.0.0',
  arity: -2,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { args, db, reply } = call;
    if (args.count > 3) throw SYNTAX_ERROR;
    const count = args.count === 3 ? randomCountAt(args, 2) : undefined;
    const set = db.read(args.at(1), SetType);
    if (count === undefined) return reply.bulkOrNull(set?.memberAt(set.randomPlace()));
    if (!set) return reply.array(0);
    reply.array(drawSize(call, set, count));
    drawElements(call, set, count, (place) => reply.bulk(set.memberAt(place)));
  },
});
