import type { KeyFlag, KeyReference, KeySpec } from '../../engine/dispatch/key-spec.ts';
import { type KeyRun, keyAt, keysOfRuns } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';

const KEY_NOT_EMPTY = new CommandError(
  'ERR When using MIGRATE KEYS option, the key argument must be set to the empty string',
);
const SINGLE_KEY = 3;
const FIRST_OPTION = 6;
const DEFAULT_TIMEOUT_MS = 1000;
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const KEY_FLAGS: KeyFlag[] = ['RW', 'access', 'delete'];

export const MIGRATE_KEY_SPECS: readonly KeySpec[] = [
  keyAt(SINGLE_KEY, ...KEY_FLAGS),
  {
    flags: [...KEY_FLAGS, 'incomplete'],
    begin: { type: 'keyword', keyword: 'KEYS', startFrom: -2 },
    find: { type: 'range', lastKey: -1, step: 1, limit: 0 },
  },
];

/** What a call of MIGRATE asks for. It owns its bytes, and names keys by their place among the arguments. */
export interface MigrateRequest {
  readonly host: string;
  readonly port: number;
  readonly keyIndexes: readonly number[];
  readonly dbIndex: number;
  readonly timeoutMs: number;
  readonly copies: boolean;
  readonly replaces: boolean;
  /** The arguments of AUTH, if any. */
  readonly credentials: readonly Uint8Array[];
}

/** Where the options end: at the word KEYS, unless that is a password or a user's name. */
function endOfOptions(args: Args): number {
  let at = FIRST_OPTION;
  while (at < args.count && !args.is(at, 'keys')) at += 1 + valueCountOf(args, at);
  return Math.min(at, args.count);
}

function valueCountOf(args: Args, option: number): number {
  if (args.is(option, 'auth')) return 1;
  return args.is(option, 'auth2') ? 2 : 0;
}

/** Undefined if keys are named in both ways. */
function keyRunOf(args: Args): KeyRun | undefined {
  const end = endOfOptions(args);
  if (end === args.count) return { first: SINGLE_KEY, last: SINGLE_KEY, step: 1, flags: KEY_FLAGS };
  if (args.lengthAt(SINGLE_KEY) > 0) return undefined;
  return { first: end + 1, last: args.count - 1, step: 1, flags: KEY_FLAGS };
}

export function findMigratedKeys(args: Args): Iterable<KeyReference> {
  const run = keyRunOf(args);
  return run ? keysOfRuns([run]) : [];
}

export function isCredential(args: Args, index: number): boolean {
  return [1, 2].some((back) => index - back >= FIRST_OPTION && valueCountOf(args, index - back) >= back);
}

export function parseMigrateRequest(args: Args): MigrateRequest {
  const options = { copies: false, replaces: false, credentials: [] as Uint8Array[] };
  for (let at = FIRST_OPTION, end = endOfOptions(args); at < end; at++) {
    const valueCount = valueCountOf(args, at);
    if (args.is(at, 'copy')) options.copies = true;
    else if (args.is(at, 'replace')) options.replaces = true;
    else if (valueCount === 0 || at + valueCount >= args.count) throw SYNTAX_ERROR;
    else options.credentials = args.range(at + 1, at + 1 + valueCount).map((word) => word.copy().toBuffer());
    at += valueCount;
  }
  const run = keyRunOf(args);
  if (!run) throw KEY_NOT_EMPTY;
  const keyIndexes = args.range(run.first, run.last + 1).map((_, offset) => run.first + offset);
  const timeoutMs = args.integer(5);
  return {
    ...options,
    host: args.text(1),
    port: Number.parseInt(args.text(2), 10),
    keyIndexes,
    dbIndex: args.integer(4),
    timeoutMs: timeoutMs <= 0 ? DEFAULT_TIMEOUT_MS : Math.min(timeoutMs, MAX_TIMEOUT_MS),
  };
}
