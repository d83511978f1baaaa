import { sha1Hex } from '#runtime/hashes';
import { type Effects, TO_ALL, TO_AOF, TO_REPLICAS } from '../engine/effects/effects.ts';
import type { Log, LogLevel } from '../engine/host.ts';
import { REDIS_VERSION, REDIS_VERSION_NUMBER } from '../engine/version.ts';
import { type Args, cString, library, type Native } from '../lua/library/arguments.ts';
import { TextBuilder } from '../lua/library/text-builder.ts';
import { toNumber, toText } from '../lua/number-text.ts';
import type { LuaState } from '../lua/runtime/state.ts';
import type { Table } from '../lua/table.ts';
import { NO_VALUES } from '../lua/values.ts';
import { misuse, TAGS, tagged } from './reply-tables.ts';

const LOG_LEVELS: readonly LogLevel[] = ['debug', 'verbose', 'notice', 'warning'];
/** Where Redis cuts a line of its log. */
const MAX_LOG_CHARS = 1023;

/** The part of the `redis` table that a library also has while it is being loaded. */
export function loggingLibrary(state: LuaState, log: Log): Table {
  return library({
    log(...args) {
      if (args.length < 2) throw misuse(state, 'redis.log() requires two arguments or more.');
      const number = toNumber(args[0]);
      if (number === undefined) throw misuse(state, 'First argument must be a number (log level).');
      const level = LOG_LEVELS[Math.trunc(number)];
      if (!level) throw misuse(state, 'Invalid log level.');
      const words = args.slice(1).flatMap((value) => toText(value)?.slice(0, MAX_LOG_CHARS) ?? []);
      // A line break would let a script forge a line of the log.
      log(
        level,
        cString(words.join(' '))
          .slice(0, MAX_LOG_CHARS)
          .replace(/[\r\n]/g, ' '),
      );
      return NO_VALUES;
    },
  }).assign({
    ...Object.fromEntries(LOG_LEVELS.map((level, number) => [`LOG_${level.toUpperCase()}`, number])),
    REDIS_VERSION,
    REDIS_VERSION_NUM: REDIS_VERSION_NUMBER,
  });
}

/** The whole `redis` table, given the functions that call commands. */
export function redisLibrary(state: LuaState, log: Log, effects: Effects, calls: Record<string, Native>): Table {
  const functions: Record<string, Native> = {
    ...calls,
    sha1hex(...args) {
      if (args.length !== 1) throw misuse(state, 'wrong number of arguments');
      const text = toText(args[0]) ?? '';
      state.charge(text.length);
      return sha1Hex(text);
    },
    error_reply: (...args) => replyTable(args, (text) => tagged(TAGS.error, withErrorCode(state, text))),
    status_reply: (...args) => replyTable(args, (text) => tagged(TAGS.status, text)),
    set_repl(...args) {
      if (args.length !== 1) throw misuse(state, 'redis.set_repl() requires one argument.');
      const targets = Math.trunc(toNumber(args[0]) || 0);
      if (targets < 0 || targets > TO_ALL) {
        throw misuse(state, 'Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.');
      }
      effects.scriptTargets = targets;
      return NO_VALUES;
    },
  };
  return library(functions, loggingLibrary(state, log)).assign({
    REPL_NONE: 0,
    REPL_AOF: TO_AOF,
    REPL_SLAVE: TO_REPLICAS,
    REPL_REPLICA: TO_REPLICAS,
    REPL_ALL: TO_ALL,
  });
}

function replyTable(args: Args, make: (text: string) => Table): Table {
  const [text] = args;
  return args.length === 1 && typeof text === 'string'
    ? make(text)
    : tagged(TAGS.error, 'ERR wrong number or type of arguments');
}

/** An error's first word is its code, so a message of one word is given ERR. */
function withErrorCode(state: LuaState, given: string): string {
  const text = cString(given.startsWith('-') ? given.slice(1) : given);
  const codeEnd = text.indexOf(' ');
  const isBreak = (at: number): boolean => text[at] === '\r' || text[at] === '\n';
  let start = codeEnd + 1;
  let end = text.length;
  while (isBreak(start)) start++;
  while (end > start && isBreak(end - 1)) end--;
  const message = new TextBuilder(state);
  message.add(codeEnd < 0 ? 'ERR ' : text.slice(0, codeEnd + 1));
  message.add(text.slice(start, end));
  return message.finish();
}
