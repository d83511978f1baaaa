import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { keyRange } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { decodeLatin1, zeroBytes } from '../../protocol/bytes.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import type { Reply } from '../../protocol/reply.ts';
import { hasType } from '../../values/read-only.ts';
import { StringType } from '../../values/string/string-value.ts';
import { longestCommonSubsequence, type Match, tableBytes } from './common-subsequence.ts';

interface LcsOptions {
  wantsLength: boolean;
  wantsIndexes: boolean;
  withMatchLength: boolean;
  minMatchLength: number;
}

function parseOptions(args: Args): LcsOptions {
  const options = { wantsLength: false, wantsIndexes: false, withMatchLength: false, minMatchLength: 0 };
  for (let i = 3; i < args.count; i++) {
    if (args.is(i, 'len')) options.wantsLength = true;
    else if (args.is(i, 'idx')) options.wantsIndexes = true;
    else if (args.is(i, 'withmatchlen')) options.withMatchLength = true;
    else if (args.is(i, 'minmatchlen') && i + 1 < args.count) options.minMatchLength = args.integer(++i);
    else throw SYNTAX_ERROR;
  }
  if (options.wantsLength && options.wantsIndexes) {
    throw new CommandError('ERR If you want both the length and indexes, please just use IDX.');
  }
  return options;
}

function readBoth({ args, db }: Call): Uint8Array[] {
  return [db.read(args.at(1)), db.read(args.at(2))].map((value) => {
    if (hasType(value, StringType)) return value.bytes().toBuffer();
    if (value) throw new CommandError('ERR The specified keys must contain string values');
    return zeroBytes(0);
  });
}

function replyMatches(reply: Reply, matches: readonly Match[], { minMatchLength, withMatchLength }: LcsOptions): void {
  const shown = matches.filter(({ length }) => length >= minMatchLength);
  reply.array(shown.length);
  for (const { inA, inB, length } of shown) {
    reply.array(withMatchLength ? 3 : 2);
    for (const start of [inA, inB]) {
      reply.array(2);
      reply.integer(start);
      reply.integer(start + length - 1);
    }
    if (withMatchLength) reply.integer(length);
  }
}

export const lcs = command({
  name: 'lcs',
  summary: 'Find the longest common subsequence of two strings.',
  syntax: 'key1 key2 [LEN] [IDX] [MINMATCHLEN min-match-len] [WITHMATCHLEN]',
  since: '7.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: keyRange({ first: 1, last: 2 }, 'RO', 'access'),
  run(call) {
    const { args, limits, reply } = call;
    const [a, b] = readBoth(call);
    const options = parseOptions(args);
    if (tableBytes(a.length, b.length) > Math.min(limits.maxBulkBytes, 2 ** 32)) {
      throw new CommandError('ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len');
    }
    const matches = longestCommonSubsequence(a, b);
    const total = matches.reduce((sum, { length }) => sum + length, 0);
    if (options.wantsLength) return reply.integer(total);
    if (!options.wantsIndexes) {
      return reply.text(matches.reduce((text, { inA, length }) => decodeLatin1(a, inA, inA + length) + text, ''));
    }
    reply.map(2);
    reply.text('matches');
    replyMatches(reply, matches, options);
    reply.text('len');
    reply.integer(total);
  },
});
