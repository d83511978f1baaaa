import type { Call } from '../../engine/dispatch/call.ts';
import type { DebugSpec } from '../../engine/dispatch/debug-table.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { setOf, writeTree } from '../reply-tree.ts';

const NUMBERS = [0, 1, 2];

/** Client libraries test their parsers against exactly these values. */
const SAMPLES: Record<string, (call: Call) => void> = {
  string: ({ reply }) => reply.text('Hello World'),
  integer: ({ reply }) => reply.integer(12345),
  double: ({ reply }) => reply.doubleText('3.141'),
  bignum: ({ reply }) => reply.bigNumber('1234567999999999999999999999999999999'),
  null: ({ reply }) => reply.null(),
  array: ({ reply }) => writeTree(reply, NUMBERS),
  set: ({ reply }) => writeTree(reply, setOf(NUMBERS)),
  map({ reply }) {
    reply.map(NUMBERS.length);
    for (const number of NUMBERS) {
      reply.integer(number);
      reply.boolean(number === 1);
    }
  },
  attrib({ reply }) {
    if (reply.protocol === 3) {
      reply.attribute(1);
      reply.text('key-popularity');
      writeTree(reply, ['key:123', 90]);
    }
    reply.text('Some real reply following the attribute');
  },
  push({ client, reply }) {
    if (reply.protocol === 2) throw new CommandError('ERR RESP2 is not supported by this command');
    reply.text('Some real reply following the push reply');
    const message = client.outOfBand();
    message.push(2);
    message.text('server-cpu-usage');
    message.integer(42);
  },
  verbatim: ({ reply }) => reply.verbatim('This is a verbatim\nstring'),
  true: ({ reply }) => reply.boolean(true),
  false: ({ reply }) => reply.boolean(false),
};

const TYPES = Object.keys(SAMPLES).join('|');

export const debugProtocol: DebugSpec = {
  name: 'protocol',
  summary: `Reply with a sample of a RESP type: ${TYPES}.`,
  syntax: 'type',
  arity: 3,
  run(call) {
    const type = call.args.keyword(2);
    if (!Object.hasOwn(SAMPLES, type))
      throw new CommandError(`ERR Wrong protocol type name. Please use one of the following: ${TYPES}`);
    SAMPLES[type](call);
  },
};
