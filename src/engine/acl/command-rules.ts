import type { Args } from '../../protocol/args.ts';
import { ACL_CATEGORIES, type Command } from '../dispatch/command.ts';
import type { CommandTable } from '../dispatch/command-table.ts';
import { BAD_SYNTAX, RuleError, SEPARATORS, UNKNOWN_NAME } from './rule-error.ts';

interface Rule {
  readonly allows: boolean;
  /** In lower case: "@read", "get", "config|get", or a command with a first argument, "select|0". */
  readonly subject: string;
}

/** Allowed, refused, or allowed only with one of these first arguments. */
type Permission = boolean | string[];

const [UNKNOWN, ALLOWED, REFUSED] = [0, 1, 2];
const NO_VERDICTS = new Uint8Array(0);
// What the JavaScript heap holds for all the rules, and for each besides its subject.
const OWN_BYTES = 384;
const RULE_BYTES = 96;

/** Which commands a selector allows: all or none, and then rules of which the later wins. It never changes. */
export class CommandRules {
  readonly #startsWithAll: boolean;
  readonly #rules: readonly Rule[];
  /** By command ID, worked out on first use. They are bytes so that many users take little of the heap. */
  #verdicts = NO_VERDICTS;

  constructor(startsWithAll: boolean, rules: readonly Rule[] = []) {
    this.#startsWithAll = startsWithAll;
    this.#rules = rules;
  }

  get allowAll(): boolean {
    return this.#startsWithAll && this.#rules.every(({ allows }) => allows);
  }

  get heapBytes(): number {
    return this.#rules.reduce((bytes, { subject }) => bytes + RULE_BYTES + subject.length, OWN_BYTES);
  }

  /** These rules and then one more, without those that it makes pointless. */
  with(allows: boolean, subject: string, table: CommandTable): CommandRules {
    if (subject === '@all') return new CommandRules(allows);
    checkSubject(allows, subject, table);
    const kept = this.#rules.filter((rule) => rule.subject !== subject && !rule.subject.startsWith(`${subject}|`));
    return new CommandRules(this.#startsWithAll, [...kept, { allows, subject }]);
  }

  allow(command: Command, args: Args): boolean {
    if (command.id >= this.#verdicts.length) this.#verdicts = new Uint8Array(command.id + 1);
    const verdict = this.#verdicts[command.id];
    if (verdict !== UNKNOWN) return verdict === ALLOWED;
    const permission = this.#permissionFor(command);
    if (typeof permission !== 'boolean') return permission.some((first) => args.is(1, first));
    this.#verdicts[command.id] = permission ? ALLOWED : REFUSED;
    return permission;
  }

  toString(): string {
    const rules = [{ allows: this.#startsWithAll, subject: '@all' }, ...this.#rules];
    return rules.map(({ allows, subject }) => (allows ? '+' : '-') + subject).join(' ');
  }

  #permissionFor({ name, parent, categories }: Command): Permission {
    const subjects = [name, parent?.name, ...categories.map((category) => `@${category}`)];
    let permission: Permission = this.#startsWithAll;
    for (const { allows, subject } of this.#rules) {
      if (subjects.includes(subject)) permission = allows;
      else if (allows && permission !== true && subject.startsWith(`${name}|`)) {
        permission ||= [];
        permission.push(subject.slice(name.length + 1));
      }
    }
    return permission;
  }
}

function checkSubject(allows: boolean, subject: string, table: CommandTable): void {
  if (table.named(subject) || ACL_CATEGORIES.some((category) => subject === `@${category}`)) return;
  const bar = subject.lastIndexOf('|');
  const command = allows && bar !== -1 ? table.named(subject.slice(0, bar)) : undefined;
  if (!command) throw new RuleError(UNKNOWN_NAME);
  if (command.parent) throw new RuleError('Allowing first-arg of a subcommand is not supported');
  if (bar === subject.length - 1 || SEPARATORS.test(subject)) throw new RuleError(BAD_SYNTAX);
  if (command.subcommands.length > 0) throw new RuleError(UNKNOWN_NAME);
}
