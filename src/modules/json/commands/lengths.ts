import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import type { CommandError } from '../../../protocol/command-error.ts';
import { compilePath } from '../path/syntax.ts';
import { answerMatches, type Question, refuse } from './answers.ts';
import { NO_KEY, NO_PATH, noPathTo, pathAt, readDocument, wrongKind } from './arguments.ts';

/** A missing key gets the error, but a null with a legacy path. */
function reading(name: string, summary: string, noKey: CommandError, question: Question): CommandSpec {
  return command({
    name,
    summary,
    syntax: 'key [path]',
    since: '8.0.0',
    arity: -2,
    flags: ['readonly'],
    keys: firstKey('RO', 'access'),
    run(call) {
      const { args, reply } = call;
      const json = readDocument(call);
      if (json) answerMatches(call, json, pathAt(call, json), question);
      else refuse(reply, args.count === 2 || compilePath(args.at(2)).isLegacy ? null : noKey);
    },
  });
}

export const strlen = reading('json.strlen', 'Get the length in bytes of the strings at a path.', NO_KEY, {
  answer: (reply, node) => reply.integer(node.string().length),
  noMatch: NO_PATH,
  only: { kind: 'string', otherwise: wrongKind('string') },
});

export const arrlen = reading('json.arrlen', 'Count the elements of the arrays at a path.', NO_KEY, {
  answer: (reply, node) => reply.integer(node.count),
  noMatch: NO_PATH,
  only: { kind: 'array', otherwise: noPathTo('not an array') },
});

export const objlen = reading('json.objlen', 'Count the members of the objects at a path.', noPathTo('not an object'), {
  answer: (reply, node) => reply.integer(node.count),
  noMatch: null,
  only: { kind: 'object', otherwise: wrongKind('object') },
});

export const objkeys = reading('json.objkeys', 'List the names in the objects at a path.', NO_KEY, {
  answer(reply, node) {
    reply.array(node.count);
    for (const member = node.entries(); member.next(); ) reply.bulk(member.name());
  },
  noMatch: null,
  only: { kind: 'object', otherwise: noPathTo('not an object') },
});
