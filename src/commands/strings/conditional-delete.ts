import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError, wrongArity } from '../../protocol/command-error.ts';
import { hasType } from '../../values/read-only.ts';
import { StringType } from '../../values/string/string-value.ts';
import { COMPARISON_SYNTAX, comparisonAt, hasComparison, satisfies } from './comparison.ts';

const NOT_A_STRING = new CommandError('ERR Key should be of string type if conditions are specified');
const BAD_CONDITION = new CommandError('ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE');

function deleteIf({ args, db, effects, reply }: Call, condition: boolean): void {
  const deleted = condition && db.delete(args.at(1));
  if (deleted) effects.instead('DEL', args.at(1));
  reply.integer(deleted ? 1 : 0);
}

export const delex = command({
  name: 'delex',
  summary: 'Delete a key, or a string only if it equals or differs from a value or a digest.',
  syntax: `key [${COMPARISON_SYNTAX}]`,
  since: '8.4.0',
  arity: -2,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'delete', 'variable_flags'),
  findKeys: (args) => [{ index: 1, flags: hasComparison(args, 2) ? ['RW', 'access', 'delete'] : ['RM', 'delete'] }],
  run(call) {
    const { args, db } = call;
    if (args.count === 2) return deleteIf(call, true);
    if (args.count !== 4) throw wrongArity('delex');
    const value = db.edit(args.at(1));
    if (!value) return deleteIf(call, false);
    if (!hasType(value, StringType)) throw NOT_A_STRING;
    const comparison = comparisonAt(args, 2);
    if (!comparison) throw BAD_CONDITION;
    deleteIf(call, satisfies(value.bytes(), comparison, args.at(3)));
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
  run(call) {
    const { args, db } = call;
    deleteIf(call, db.edit(args.at(1), StringType)?.bytes().equals(args.at(2)) === true);
  },
});
