import type { Args } from '../../protocol/args.ts';
import type { Client } from '../clients/client.ts';
import type { LatencyHistogram } from '../reporting/latency-histogram.ts';
import type { Call } from './call.ts';
import {
  fixedKeyRanges,
  type KeyRange,
  type KeyReference,
  type KeySpec,
  keyCountIndexOf,
  keysBySpecs,
} from './key-spec.ts';

/** Redis's command flags. The last four are not shown by COMMAND. */
export type CommandFlag =
  | ('write' | 'readonly' | 'denyoom' | 'admin' | 'pubsub' | 'noscript' | 'blocking' | 'loading' | 'stale')
  | ('skip_monitor' | 'skip_slowlog' | 'asking' | 'fast' | 'no_auth' | 'no_mandatory_keys' | 'no_async_loading')
  | ('no_multi' | 'allow_busy')
  | ('may_replicate' | 'sentinel' | 'touches_arbitrary_keys')
  // Runs at once inside MULTI instead of being queued.
  | 'unqueued';

export const ACL_CATEGORIES = [
  ...['keyspace', 'read', 'write', 'set', 'sortedset', 'list', 'hash', 'string', 'bitmap', 'hyperloglog', 'geo'],
  ...[
    'stream',
    'array',
    'pubsub',
    'admin',
    'fast',
    'slow',
    'blocking',
    'dangerous',
    'connection',
    'transaction',
    'scripting',
  ],
  'bloom',
  'cuckoo',
  'cms',
  'topk',
  'tdigest',
  'json',
  'timeseries',
  'search',
] as const;

export type AclCategory = (typeof ACL_CATEGORIES)[number];

/** The families of Redis's documentation, and the ACL category that each one's commands have by default. */
const GROUP_CATEGORIES = {
  generic: ['keyspace'],
  string: ['string'],
  list: ['list'],
  set: ['set'],
  'sorted-set': ['sortedset'],
  hash: ['hash'],
  stream: ['stream'],
  array: ['array'],
  bitmap: ['bitmap'],
  hyperloglog: ['hyperloglog'],
  geo: ['geo'],
  bloom: ['bloom'],
  cuckoo: ['cuckoo'],
  cms: ['cms'],
  topk: ['topk'],
  tdigest: ['tdigest'],
  json: ['json'],
  timeseries: ['timeseries'],
  'vector-set': [],
  search: ['search'],
  suggestion: ['search'],
  pubsub: [],
  transactions: ['transaction'],
  connection: ['connection'],
  scripting: ['scripting'],
  server: [],
  cluster: [],
  sentinel: [],
} as const satisfies Record<string, readonly AclCategory[]>;

export type CommandGroup = keyof typeof GROUP_CATEGORIES;

/**
 * A command that holds the whole engine across turns of the event loop. It yields nothing to let one turn
 * pass, or a promise to wait for, whose result the `yield` gives back. Meanwhile other clients wait.
 * After a yield, slices of the arguments must be taken again.
 */
export type Hold = Generator<Promise<unknown> | undefined, void, unknown>;

/** Everything about a command, declared once. */
export interface CommandSpec {
  /** In lower case; a subcommand as "client|list". */
  readonly name: string;
  readonly summary: string;
  /** The arguments as the documentation writes them: "key value [NX | XX] [EX seconds]", "key [key ...]". */
  readonly syntax?: string;
  /** The Redis version that introduced it. */
  readonly since: string;
  /** The number of arguments with the name; if negative, at least that many. */
  readonly arity: number;
  readonly flags: readonly CommandFlag[];
  /** Replaces the group's category. Those that follow from the flags are always added. */
  readonly categories?: readonly AclCategory[];
  /** Hints for cluster clients, such as "request_policy:all_shards". */
  readonly tips?: readonly string[];
  readonly keys?: KeySpec | readonly KeySpec[];
  /** Which argument names a member or field of the first key, from the end if negative, so that it can be prefetched. */
  readonly memberIndex?: number;
  /** Finds the keys, where the specs cannot tell them or their flags exactly. If they may be many, use `keysOfRuns`. */
  findKeys?(args: Args): Iterable<KeyReference> | undefined;
  /** The flags that guards should judge one call by, where those depend on its script: one of a few constant lists. */
  flagsFor?(args: Args): readonly CommandFlag[];
  /** Whether an argument is a password or the like, which MONITOR, SLOWLOG and logs must not show. */
  isSecret?(args: Args, index: number): boolean;
  /** Has subcommands, and gets a HELP that lists them. */
  readonly isContainer?: boolean;
  /** The version that introduced that HELP, if it came later. */
  readonly helpSince?: string;
  /** Replies, or throws a CommandError before it has changed anything. Only a container may lack it. */
  run?(call: Call): void | Hold;
}

export function command(spec: CommandSpec): CommandSpec {
  return spec;
}

export class CommandStats {
  calls = 0;
  durationUs = 0;
  rejectedCalls = 0;
  failedCalls = 0;
  /** Made on the first call that is tracked. */
  latencies: LatencyHistogram | undefined = undefined;
}

/** A command in one server's table. What dispatch reads on every call is laid out flat. */
export class Command {
  readonly id: number;
  readonly spec: CommandSpec;
  readonly group: CommandGroup;
  readonly name: string;
  readonly arity: number;
  readonly run: ((call: Call) => void | Hold) | undefined;
  readonly isContainer: boolean;
  readonly isWrite: boolean;
  readonly isReadOnly: boolean;
  readonly isNoScript: boolean;
  readonly touchesArbitraryKeys: boolean;
  /** Whether its changes are propagated as the command itself, unless it says otherwise. */
  readonly hasEffects: boolean;
  readonly keySpecs: readonly KeySpec[];
  /** Where they tell the keys' places outright: a way to those that allocates nothing. */
  readonly keyRanges: readonly KeyRange[] | undefined;
  /** The argument that says how many keys follow it, and the one that names a member. 0 where there is none. */
  readonly keyCountIndex: number;
  readonly memberIndex: number;
  /** How far apart those counted keys are. */
  readonly countedKeyStep: number;
  /** Gives the error for a client that the configuration keeps from this command, before any guard is asked. */
  protection: ((client: Client) => string | undefined) | undefined = undefined;
  parent: Command | undefined = undefined;
  readonly subcommands: Command[] = [];
  stats = new CommandStats();
  readonly #flagsFor: CommandSpec['flagsFor'];
  #variants: Map<readonly CommandFlag[], Command> | undefined = undefined;

  constructor(id: number, group: CommandGroup, spec: CommandSpec) {
    this.id = id;
    this.spec = spec;
    this.group = group;
    this.name = spec.name;
    this.arity = spec.arity;
    this.run = spec.run;
    this.isContainer = spec.isContainer === true;
    this.isWrite = this.has('write');
    this.isReadOnly = this.has('readonly');
    this.isNoScript = this.has('noscript');
    this.touchesArbitraryKeys = this.has('touches_arbitrary_keys');
    this.hasEffects = this.isWrite || this.has('may_replicate');
    this.keySpecs = spec.keys && 'begin' in spec.keys ? [spec.keys] : (spec.keys ?? []);
    this.keyRanges = fixedKeyRanges(this.keySpecs);
    this.keyCountIndex = keyCountIndexOf(this.keySpecs);
    this.countedKeyStep = this.keySpecs.flatMap(({ find }) => (find.type === 'keynum' ? find.step : []))[0] ?? 1;
    this.memberIndex = spec.memberIndex ?? 0;
    this.#flagsFor = spec.flagsFor;
  }

  has(flag: CommandFlag): boolean {
    return this.spec.flags.includes(flag);
  }

  get categories(): AclCategory[] {
    const categories = new Set<AclCategory>(this.spec.categories ?? GROUP_CATEGORIES[this.group]);
    if (this.isWrite) categories.add('write');
    if (this.has('readonly') && !categories.has('scripting')) categories.add('read');
    if (this.has('admin')) categories.add('admin').add('dangerous');
    if (this.has('pubsub')) categories.add('pubsub');
    if (this.has('blocking')) categories.add('blocking');
    categories.add(this.has('fast') ? 'fast' : 'slow');
    return ACL_CATEGORIES.filter((category) => categories.has(category));
  }

  /** False for a write that only deletes, which must work when there is no memory to be had. */
  get mayAllocate(): boolean {
    return (
      this.has('denyoom') || this.keySpecs.some(({ flags }) => flags.includes('insert') || flags.includes('update'))
    );
  }

  /** The command as guards should see one call of it. Only for reading: it is not the one to run. */
  asCalled(args: Args): Command {
    const flags = this.#flagsFor?.(args);
    if (!flags) return this;
    this.#variants ??= new Map();
    let variant = this.#variants.get(flags);
    if (!variant) {
      variant = new Command(this.id, this.group, { ...this.spec, flags, flagsFor: undefined });
      this.#variants.set(flags, variant);
    }
    return variant;
  }

  accepts(argCount: number): boolean {
    return this.arity < 0 ? argCount >= -this.arity : argCount === this.arity;
  }

  /** The keys (and `not_key` shard channels) in a call of the right arity; undefined if it is malformed. */
  keysIn(args: Args): Iterable<KeyReference> | undefined {
    return this.spec.findKeys ? this.spec.findKeys(args) : keysBySpecs(this.keySpecs, args);
  }
}
