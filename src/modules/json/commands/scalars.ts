import { command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { wrongArity } from '../../../protocol/command-error.ts';
import { LEGACY_ROOT } from '../path/path.ts';
import { FALSE, TRUE } from '../storage/encoding.ts';
import { noPathTo, pathAt, requireDocument, scalarOperandAt, wrongKind } from './arguments.ts';
import { changeMatches, lastResult, replyIntegers } from './matches.ts';

const NO_BOOLEAN = noPathTo('not a bool');
const NO_STRING = noPathTo('not a string');

export const toggle = command({
  name: 'json.toggle',
  summary: 'Flip the booleans at a path.',
  syntax: 'key path',
  since: '8.0.0',
  arity: 3,
  flags: ['write'],
  keys: firstKey('RW', 'access', 'update'),
  run(call) {
    const json = requireDocument(call);
    const path = pathAt(call, json);
    const results = changeMatches(call, json, path, 'json.toggle', (node, { builder, editor }) => {
      if (node.kind !== 'boolean') return undefined;
      const becomesTrue = !node.isTrue;
      builder.literal(becomesTrue ? TRUE : FALSE);
      editor.replace(node);
      return Number(becomesTrue);
    });
    if (path.isLegacy) call.reply.text(String(lastResult(results, NO_BOOLEAN) === 1));
    else replyIntegers(call, path, results, NO_BOOLEAN);
  },
});

export const strappend = command({
  name: 'json.strappend',
  summary: 'Append to the strings at a path.',
  syntax: 'key [path] value',
  since: '8.0.0',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'access', 'update'),
  run(call) {
    const { count } = call.args;
    if (count > 4) throw wrongArity('json.strappend');
    const json = requireDocument(call);
    const path = count === 4 ? pathAt(call, json) : LEGACY_ROOT;
    const suffix = scalarOperandAt(call, count - 1).root;
    const lengths = changeMatches(call, json, path, 'json.strappend', (node, { editor }) => {
      if (node.kind !== 'string') return undefined;
      if (suffix.kind !== 'string') throw wrongKind('string');
      const length = node.string().length + suffix.string().length;
      editor.appendToString(node, suffix.string());
      return length;
    });
    replyIntegers(call, path, lengths, NO_STRING);
  },
});
