import type { Args } from '../../protocol/args.ts';
import { matchesGlob } from '../../protocol/glob.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Command } from '../dispatch/command.ts';
import type { CommandTable } from '../dispatch/command-table.ts';
import type { KeyFlag } from '../dispatch/key-spec.ts';
import { CommandRules } from './command-rules.ts';
import { BAD_SYNTAX, RuleError, SEPARATORS } from './rule-error.ts';

/** What stands in the way of a call, and the place of the argument that names it. */
export interface Denial {
  readonly reason: 'command' | 'key' | 'channel';
  readonly index: number;
}

const READ = 1;
const WRITE = 2;
const KEY_PREFIXES = ['', '%R~', '%W~', '~'];

interface KeyPattern {
  readonly pattern: Slice;
  /** READ and WRITE, as bits. */
  readonly access: number;
}

/** How many of a command's arguments are channels. Unsubscribing needs no permission. */
const CHANNEL_COUNTS = new Map([
  ['publish', 1],
  ['spublish', 1],
  ['subscribe', Infinity],
  ['ssubscribe', Infinity],
  ['psubscribe', Infinity],
]);

// What the JavaScript heap holds for each, besides the text.
const SELECTOR_BYTES = 512;
const PATTERN_BYTES = 512;

const COMMAND_DENIED: Denial = { reason: 'command', index: 0 };

/** One set of permissions: commands, keys and channels. A call is allowed if any one selector allows all of it. */
export class Selector {
  #commands = new CommandRules(false);
  #keys: Map<string, KeyPattern> | 'all' = new Map();
  #channels: Map<string, Slice> | 'all';

  constructor(hasAllChannels: boolean) {
    this.#channels = hasAllChannels ? 'all' : new Map();
  }

  get isUnrestricted(): boolean {
    return this.#keys === 'all' && this.#channels === 'all' && this.#commands.allowAll;
  }

  get readsEveryKey(): boolean {
    return this.#keys === 'all' || ((this.#keys.get('*')?.access ?? 0) & READ) !== 0;
  }

  get heapBytes(): number {
    let bytes = SELECTOR_BYTES + this.#commands.heapBytes;
    for (const patterns of [this.#keys, this.#channels])
      if (patterns !== 'all') for (const text of patterns.keys()) bytes += PATTERN_BYTES + text.length;
    return bytes;
  }

  copy(): Selector {
    const copy = new Selector(true);
    copy.#commands = this.#commands;
    copy.#keys = this.#keys === 'all' ? 'all' : new Map(this.#keys);
    copy.#channels = this.#channels === 'all' ? 'all' : new Map(this.#channels);
    return copy;
  }

  apply(rule: string, table: CommandTable): void {
    const word = rule.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
    if (word === 'allkeys' || word === '~*') this.#keys = 'all';
    else if (word === 'resetkeys') this.#keys = new Map();
    else if (word === 'allchannels' || word === '&*') this.#channels = 'all';
    else if (word === 'resetchannels') this.#channels = new Map();
    else if (word === 'allcommands' || word === 'nocommands') this.#commands = new CommandRules(word === 'allcommands');
    else if (/^[~%]/.test(rule)) this.#addKeyPattern(rule);
    else if (rule.startsWith('&')) this.#addChannelPattern(rule.slice(1));
    else if (/^[+-]/.test(rule)) this.#commands = this.#commands.with(rule[0] === '+', word.slice(1), table);
    else throw new RuleError(BAD_SYNTAX);
  }

  denial(command: Command, args: Args): Denial | undefined {
    if (!this.#commands.allow(command, args) && !command.has('no_auth')) return COMMAND_DENIED;
    if (this.#keys !== 'all') {
      // Where the keys cannot be told, the call is malformed and its handler refuses it.
      for (const { index, flags } of command.keysIn(args) ?? []) {
        if (!flags.includes('not_key') && !this.allowsKey(args.at(index), flags)) return { reason: 'key', index };
      }
    }
    const channelCount = this.#channels === 'all' ? 0 : (CHANNEL_COUNTS.get(command.name) ?? 0);
    for (let index = 1; index <= channelCount && index < args.count; index++) {
      if (!this.allowsChannel(args.at(index), command.name === 'psubscribe')) return { reason: 'channel', index };
    }
    return undefined;
  }

  /** A pattern is allowed only if a rule spells that very pattern. */
  allowsChannel(name: Slice, isPattern: boolean): boolean {
    if (this.#channels === 'all') return true;
    for (const pattern of this.#channels.values())
      if (isPattern ? pattern.equals(name) : matchesGlob(pattern, name)) return true;
    return false;
  }

  /** As ACL GETUSER shows it. */
  describe(): Record<'commands' | 'keys' | 'channels', string> {
    const keys =
      this.#keys === 'all' ? ['~*'] : Array.from(this.#keys, ([text, { access }]) => KEY_PREFIXES[access] + text);
    const channels = this.#channels === 'all' ? ['&*'] : Array.from(this.#channels.keys(), (text) => `&${text}`);
    return { commands: String(this.#commands), keys: keys.join(' '), channels: channels.join(' ') };
  }

  /** Rules that make this selector, whatever `acl-pubsub-default` is. */
  toString(): string {
    const { commands, keys, channels } = this.describe();
    return [keys, this.#channels === 'all' ? '' : 'resetchannels', channels, commands].filter(Boolean).join(' ');
  }

  allowsKey(key: Slice, flags: readonly KeyFlag[]): boolean {
    if (this.#keys === 'all') return true;
    const writes = flags.includes('update') || flags.includes('insert') || flags.includes('delete');
    const needed = (flags.includes('access') ? READ : 0) | (writes ? WRITE : 0);
    for (const { pattern, access } of this.#keys.values())
      if ((access & needed) === needed && matchesGlob(pattern, key)) return true;
    return false;
  }

  #addKeyPattern(rule: string): void {
    if (this.#keys === 'all') throw patternAfterStar('allkeys', 'resetkeys', 'patterns');
    // As in Redis, `%R` alone has the empty pattern.
    const match = /^(?:%([rw]+))?(?:~(.*))?$/is.exec(rule);
    if (!match || SEPARATORS.test(rule)) throw new RuleError(BAD_SYNTAX);
    const [, letters = 'rw', text = ''] = match;
    const access = (/r/i.test(letters) ? READ : 0) | (/w/i.test(letters) ? WRITE : 0);
    this.#keys.set(text, { pattern: Slice.of(text), access: access | (this.#keys.get(text)?.access ?? 0) });
  }

  #addChannelPattern(text: string): void {
    if (this.#channels === 'all') throw patternAfterStar('allchannels', 'resetchannels', 'channels');
    if (SEPARATORS.test(text)) throw new RuleError(BAD_SYNTAX);
    this.#channels.set(text, Slice.of(text));
  }
}

function patternAfterStar(flag: string, remedy: string, items: string): RuleError {
  return new RuleError(
    `Adding a pattern after the * pattern (or the '${flag}' flag) is not valid and does not have any effect. Try '${remedy}' to start with an empty list of ${items}`,
  );
}
