import type { CommandTable } from '../dispatch/command-table.ts';
import type { HeapBudget } from '../memory/heap-budget.ts';
import { hashIn } from './passwords.ts';
import { BAD_SYNTAX, RuleError } from './rule-error.ts';
import { Selector } from './selector.ts';

/** What the meaning of a rule depends on. */
export interface RuleContext {
  readonly commands: CommandTable;
  readonly heap: HeapBudget;
  /** Whether a new selector starts with every channel. */
  readonly startsWithAllChannels: boolean;
}

// What the JavaScript heap holds for a user, for a password, and for a rule while it is applied.
const USER_BYTES = 512;
const PASSWORD_BYTES = 160;
const RULE_BYTES = 1024;
/** A selector's text may be all one-letter words. */
const BYTES_PER_SELECTOR_CHAR = 16;

/** All that ACL rules say about a user. Rules make a new profile, so a faulty one changes nothing. */
export class Profile {
  isEnabled = false;
  acceptsAnyPassword = false;
  sanitizesPayloads = true;
  passwordHashes = new Set<string>();
  /** The first is the root selector, which rules outside parentheses change. */
  selectors: Selector[];

  constructor(context: RuleContext) {
    this.selectors = [new Selector(context.startsWithAllChannels)];
  }

  get flags(): string[] {
    const sanitizing = this.sanitizesPayloads ? 'sanitize-payload' : 'skip-sanitize-payload';
    return [this.isEnabled ? 'on' : 'off', ...(this.acceptsAnyPassword ? ['nopass'] : []), sanitizing];
  }

  /** About what a user with this profile takes of the JavaScript heap. */
  get heapBytes(): number {
    const ownBytes = USER_BYTES + this.passwordHashes.size * PASSWORD_BYTES;
    return this.selectors.reduce((bytes, selector) => bytes + selector.heapBytes, ownBytes);
  }

  /** Takes rules word by word; a selector may span several words. Throws a RuleError. */
  with(words: readonly string[], context: RuleContext): Profile {
    const profile = Object.assign(new Profile(context), this);
    profile.passwordHashes = new Set(this.passwordHashes);
    profile.selectors = this.selectors.with(0, this.selectors[0].copy());
    for (const rule of joinSelectors(words)) {
      context.heap.borrow(RULE_BYTES);
      try {
        profile.#apply(rule, context);
      } catch (error) {
        if (error instanceof RuleError) error.rule = rule;
        throw error;
      }
    }
    return profile;
  }

  /** Rules that make this profile. */
  toString(): string {
    const [root, ...others] = this.selectors;
    const passwords = Array.from(this.passwordHashes, (hash) => `#${hash}`);
    return [...this.flags, ...passwords, root, ...others.map((selector) => `(${selector})`)].join(' ');
  }

  #apply(rule: string, context: RuleContext): void {
    const word = rule.toLowerCase();
    if (word === 'on' || word === 'off') this.isEnabled = word === 'on';
    else if (/^(skip-)?sanitize-payload$/.test(word)) this.sanitizesPayloads = word === 'sanitize-payload';
    else if (word === 'nopass' || word === 'resetpass') this.#dropPasswords(word === 'nopass');
    else if (word === 'reset') Object.assign(this, new Profile(context));
    else if (word === 'clearselectors') this.selectors.length = 1;
    else if (/^[>#]/.test(rule)) this.#addPassword(hashIn(rule));
    else if (/^[<!]/.test(rule)) this.#removePassword(hashIn(rule));
    else if (rule.startsWith('(')) this.selectors.push(parseSelector(rule, context));
    else if (rule !== '') this.selectors[0].apply(rule, context.commands);
  }

  #dropPasswords(acceptsAny: boolean): void {
    this.acceptsAnyPassword = acceptsAny;
    this.passwordHashes.clear();
  }

  #addPassword(hash: string): void {
    this.acceptsAnyPassword = false;
    this.passwordHashes.add(hash);
  }

  #removePassword(hash: string): void {
    if (!this.passwordHashes.delete(hash))
      throw new RuleError('The password you are trying to remove from the user does not exist');
  }
}

/** A selector was opened and never closed. */
export class UnmatchedParenthesis extends RuleError {}

function joinSelectors(words: readonly string[]): string[] {
  const rules: string[] = [];
  let open: string[] = [];
  for (const word of words) {
    open.push(word);
    if (open[0].startsWith('(') && !word.endsWith(')')) continue;
    rules.push(open.join(' '));
    open = [];
  }
  if (open.length === 0) return rules;
  throw Object.assign(new UnmatchedParenthesis('Unmatched parenthesis in selector definition'), { rule: open[0] });
}

function parseSelector(text: string, { commands, heap, startsWithAllChannels }: RuleContext): Selector {
  const selector = new Selector(startsWithAllChannels);
  heap.borrow(text.length * BYTES_PER_SELECTOR_CHAR);
  for (const rule of text.slice(1, -1).split(/[\t-\r ]+/)) {
    heap.borrow(RULE_BYTES);
    if (rule !== '') selector.apply(rule, commands);
    // Once saved, such a rule would be read back as the end of the selector.
    if (rule.endsWith(')')) throw new RuleError(BAD_SYNTAX);
  }
  return selector;
}
