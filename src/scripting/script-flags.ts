import type { CommandFlag } from '../engine/dispatch/command.ts';
import { CommandError } from '../protocol/command-error.ts';
import { splitWords } from '../protocol/words.ts';

/** In the order that FUNCTION LIST shows them. */
export const SCRIPT_FLAGS = ['no-writes', 'allow-oom', 'allow-stale', 'no-cluster', 'allow-cross-slot-keys'] as const;

export type ScriptFlag = (typeof SCRIPT_FLAGS)[number];

/** What a script declares about itself. One without a shebang declares nothing, and is judged by what it calls. */
export type ScriptFlags = ReadonlySet<ScriptFlag> | undefined;

export function asScriptFlag(name: string): ScriptFlag | undefined {
  return SCRIPT_FLAGS.find((flag) => flag === name);
}

/** The flags in a script's first line, such as `#!lua flags=no-writes`. */
export function readShebang(source: string): ScriptFlags {
  if (!source.startsWith('#!')) return undefined;
  if (!source.includes('\n')) throw new CommandError('ERR Invalid script shebang');
  const [engine, ...options] = shebangWords(source) ?? [];
  if (engine === undefined) throw new CommandError('ERR Invalid engine in script shebang');
  if (engine !== '#!lua') throw new CommandError(`ERR Unexpected engine in script shebang: ${engine}`);
  const flags = new Set<ScriptFlag>();
  for (const option of options) {
    if (!option.startsWith('flags=')) throw new CommandError(`ERR Unknown lua shebang option: ${option}`);
    for (const name of option === 'flags=' ? [] : option.slice('flags='.length).split(',')) {
      // Upstash's own, which its libraries send. It lets scripts overlap there, and changes no result.
      if (name === 'allow-key-locking') continue;
      const flag = asScriptFlag(name);
      if (!flag) throw new CommandError(`ERR Unexpected flag in script shebang: ${name}`);
      flags.add(flag);
    }
  }
  return flags;
}

const MAX_SHEBANG_CHARS = 64 * 1024;

/** The words of the first line, unless it is malformed. */
export function shebangWords(source: string): string[] | undefined {
  const end = source.indexOf('\n');
  return end < 0 || end > MAX_SHEBANG_CHARS ? undefined : splitWords(source.slice(0, end));
}

/** The Lua after a shebang. It keeps the line break, so that lines keep their numbers. */
export function withoutShebang(source: string): string {
  return source.startsWith('#!') ? source.slice(source.indexOf('\n')) : source;
}

/** The flags of a command that runs scripts: as declared, and as guards should see them for one script. */
export class RunFlags {
  readonly declared: readonly CommandFlag[];
  /** A script without a shebang cannot ask to run on a stale replica. */
  readonly #undeclared: readonly CommandFlag[];
  readonly #base: readonly CommandFlag[];
  readonly #variants = new Map<number, readonly CommandFlag[]>();

  constructor(isReadOnly: boolean) {
    this.#base = [...(isReadOnly ? (['readonly'] as const) : []), 'noscript', 'skip_monitor', 'no_mandatory_keys'];
    this.#undeclared = isReadOnly ? this.#base : [...this.#base, 'may_replicate'];
    this.declared = [...this.#undeclared, 'stale'];
  }

  of(flags: ScriptFlags): readonly CommandFlag[] {
    if (!flags) return this.#undeclared;
    const writes = !flags.has('no-writes');
    const deniesOom = writes && !flags.has('allow-oom');
    const isStale = flags.has('allow-stale');
    const key = Number(writes) + 2 * Number(deniesOom) + 4 * Number(isStale);
    const known = this.#variants.get(key);
    if (known) return known;
    const variant = [...this.#base];
    if (writes) variant.push('write');
    if (deniesOom) variant.push('denyoom');
    if (isStale) variant.push('stale');
    this.#variants.set(key, variant);
    return variant;
  }
}
