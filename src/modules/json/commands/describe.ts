import { command } from '../../../engine/dispatch/command.ts';
import { firstKey, keyAt } from '../../../engine/dispatch/key-spec.ts';
import { CommandError, wrongArity } from '../../../protocol/command-error.ts';
import { INT64_MAX } from '../../../protocol/integer.ts';
import type { Reply } from '../../../protocol/reply.ts';
import { compilePath } from '../path/syntax.ts';
import { runBytes } from '../storage/allocations.ts';
import type { JsonNode } from '../storage/node.ts';
import { answerMatches } from './answers.ts';
import { NO_PATH, pathAt, readDocument } from './arguments.ts';

export const type = command({
  name: 'json.type',
  summary: 'Get the types of the values at a path.',
  syntax: 'key [path]',
  since: '8.0.0',
  arity: -2,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { reply } = call;
    const json = readDocument(call);
    if (reply.protocol === 3) reply.array(1);
    if (!json) return reply.null();
    answerMatches(call, json, pathAt(call, json), { answer: (_, node) => reply.text(node.kind), noMatch: null });
  },
});

export const resp = command({
  ...type,
  name: 'json.resp',
  summary: 'Get the values at a path as nested replies.',
  run(call) {
    const json = readDocument(call);
    if (!json) return call.reply.null();
    answerMatches(call, json, pathAt(call, json), { answer: replyNested, noMatch: NO_PATH });
  },
});

function replyNested(reply: Reply, node: JsonNode): void {
  switch (node.kind) {
    case 'null':
      return reply.null();
    case 'boolean':
      return reply.status(String(node.isTrue));
    case 'string':
      return reply.bulk(node.string());
    case 'number':
      return reply.double(node.number());
    case 'integer':
      // RESP's integers are signed.
      return node.exactNumber() > INT64_MAX ? reply.double(node.number()) : reply.integer(node.exactNumber());
    default:
      reply.array(1 + node.count * (node.isObject ? 2 : 1));
      reply.status(node.isObject ? '{' : '[');
      for (const entry = node.entries(); entry.next(); ) {
        if (node.isObject) reply.bulk(entry.name());
        replyNested(reply, entry);
      }
  }
}

/** As in Redis it is one command, whose first argument is not a declared subcommand. */
export const debug = command({
  name: 'json.debug',
  summary: 'Get the memory that the values at a path take.',
  syntax: 'MEMORY key [path] | HELP',
  since: '8.0.0',
  arity: -2,
  flags: ['readonly'],
  keys: keyAt(2, 'RO', 'access'),
  findKeys: (args) => (args.count > 2 ? [{ index: 2, flags: ['RO', 'access'] }] : []),
  run(call) {
    const { args, reply } = call;
    if (args.is(1, 'help'))
      return reply.texts(['MEMORY <key> [path] - the bytes that each match takes', 'HELP - this text']);
    if (!args.is(1, 'memory')) throw new CommandError('ERR unknown subcommand - try `JSON.DEBUG HELP`');
    if (args.count < 3) throw wrongArity('json.debug');
    const json = readDocument(call, 2);
    if (!json) return args.count === 3 || compilePath(args.at(3)).isLegacy ? reply.integer(0) : reply.array(0);
    const answer = (_: Reply, { parent, store, block, at, end }: JsonNode): void =>
      reply.integer(parent ? runBytes(store.arena, block, at, end) : json.memoryBytes());
    answerMatches(call, json, pathAt(call, json, 3), { answer, noMatch: NO_PATH });
  },
});
