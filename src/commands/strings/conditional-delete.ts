import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { SYNTAX_ERROR, wrongArity } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import { StringType } from '../../values/string/string-value.ts';

/** Undefined for a missing key. */
function isEqualTo({ args, db }: Call, expected: Slice): boolean | undefined {
  return db.edit(args.at(1), StringType)?.bytes().equals(expected);
}

function deleteIf({ args, db, effects, reply }: Call, condition: boolean): void {
  const deleted = condition && db.delete(args.at(1));
  if (deleted) effects.instead('DEL', args.at(1));
  reply.integer(deleted ? 1 : 0);
}

export const delex = command({
  name: 'delex',
  summary: 'Delete a key, or a string only if it equals or differs from a value.',
  syntax: 'key [IFEQ ifeq-value | IFNE ifne-value]',
  since: '8.4.0',
  arity: -2,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'delete', 'variable_flags'),
  findKeys: (args) => [{ index: 1, flags: args.count > 2 ? ['RW', 'access', 'delete'] : ['RM', 'delete'] }],
  run(call) {
    const { args } = call;
    if (args.count === 2) return deleteIf(call, true);
    if (args.count !== 4) throw wrongArity('delex');
    if (!args.is(2, 'ifeq') && !args.is(2, 'ifne')) throw SYNTAX_ERROR;
    deleteIf(call, isEqualTo(call, args.at(3)) === args.is(2, 'ifeq'));
  },
});

export const delifeq = command({
  name: 'delifeq',
  summary: 'Delete a string only if it equals a value.',
  syntax: 'key value',
  since: '9.0.0',
  arity: 3,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'access', 'delete'),
  run: (call) => deleteIf(call, isEqualTo(call, call.args.at(2)) === true),
});
