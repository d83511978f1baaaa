import type { Command, CommandFlag } from '../../../engine/dispatch/command.ts';
import type { KeySpec } from '../../../engine/dispatch/key-spec.ts';
import { flagSet, type ReplyTree, setOf } from '../../reply-tree.ts';

/** The flags that clients are told of, in Redis's order. */
const SHOWN_FLAGS = [
  ...['write', 'readonly', 'denyoom', 'admin', 'pubsub', 'noscript', 'blocking', 'loading', 'stale', 'skip_monitor'],
  ...['skip_slowlog', 'asking', 'fast', 'no_auth', 'no_mandatory_keys', 'no_async_loading', 'no_multi', 'movablekeys'],
  'allow_busy',
];

/** The one range of keys that clients knew before key specs, and whether there are keys outside it. */
interface KeyRange {
  first: number;
  last: number;
  step: number;
  hasMovableKeys: boolean;
}

/** One command's row in the reply of COMMAND. */
export function commandInfo(command: Command): ReplyTree {
  const { name, arity, keySpecs, subcommands } = command;
  const { first, last, step, hasMovableKeys } = keyRangeOf(keySpecs);
  const flags = SHOWN_FLAGS.filter((flag) =>
    flag === 'movablekeys' ? hasMovableKeys : command.has(flag as CommandFlag),
  );
  return [
    name,
    arity,
    flagSet(flags),
    first,
    last,
    step,
    flagSet(command.categories.map((category) => `@${category}`)),
    setOf(command.spec.tips ?? []),
    setOf(keySpecs.map(describeKeySpec)),
    subcommands.length > 0 ? subcommands.map(commandInfo) : setOf([]),
  ];
}

function keyRangeOf(specs: readonly KeySpec[]): KeyRange {
  const range = { first: 0, last: 0, step: 0, hasMovableKeys: false };
  for (const { flags, begin, find } of specs) {
    if (flags.includes('incomplete')) range.hasMovableKeys = true;
    const isFixed = begin.type === 'index' && find.type === 'range';
    const joins = isFixed && find.step === 1 && (range.first === 0 || begin.index === range.last + 1);
    if (isFixed && (joins || specs.length === 1)) {
      range.first ||= begin.index;
      range.last = find.lastKey < 0 ? find.lastKey : begin.index + find.lastKey;
      range.step = find.step;
    } else {
      range.hasMovableKeys = true;
    }
  }
  return range;
}

function describeKeySpec({ flags, begin, find }: KeySpec): ReplyTree {
  return {
    flags: flagSet(flags),
    begin_search: { type: begin.type, spec: describeBegin(begin) },
    find_keys: { type: find.type, spec: describeFind(find) },
  };
}

function describeBegin(begin: KeySpec['begin']): ReplyTree {
  if (begin.type === 'index') return { index: begin.index };
  return begin.type === 'keyword' ? { keyword: begin.keyword.toUpperCase(), startfrom: begin.startFrom } : {};
}

function describeFind(find: KeySpec['find']): ReplyTree {
  if (find.type === 'range') return { lastkey: find.lastKey, keystep: find.step, limit: find.limit };
  return find.type === 'keynum' ? { keynumidx: find.countOffset, firstkey: find.firstKey, keystep: find.step } : {};
}
