import { describeFault } from '../../engine/acl/declarations.ts';
import { Profile } from '../../engine/acl/profile.ts';
import { SEPARATORS } from '../../engine/acl/rule-error.ts';
import type { Users } from '../../engine/acl/users.ts';
import type { Directive, Place } from '../../engine/config/directive.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import type { Log } from '../../engine/host.ts';

/** In the place of a user's rules, it cancels the declaration in an included file. */
const DELETED = 'deleted';

// Where a user may be declared, once in each. A later one overrides an earlier one.
const INCLUDED_FILE = 0;
const OWN_FILE = 1;
const COMMAND_LINE = 2;

/**
 * The `user` lines of the configuration. CONFIG REWRITE changes only the server's own file, so a user of an included
 * file is left to that file until it is changed or deleted, and then gets a line that overrides it.
 */
export class UserLines {
  readonly #users: Users;
  /** Each user's rules, by where they are declared. */
  readonly #declarations = new Map<string, (readonly string[] | undefined)[]>();

  constructor(users: Users) {
    this.#users = users;
  }

  /** Makes the declared users the only ones. */
  load(lines: Directive, ownFile: string | undefined, log: Log): void {
    const profiles = new Map<string, Profile>();
    lines.forEach(([name = '', ...rules], place) => {
      const origin = originOf(place, ownFile);
      const declared = this.#declarations.get(name) ?? [];
      if (declared[origin])
        throw faultIn(name, 'Duplicate user found. A user can only be defined once in config files');
      const profile = this.#parse(name, rules);
      declared[origin] = rules;
      this.#declarations.set(name, declared);
      if (origin < declared.length - 1) return;
      if (profile) profiles.set(name, profile);
      else profiles.delete(name);
    });
    for (const [name, declared] of this.#declarations) {
      if (declared[INCLUDED_FILE] && declared.length > OWN_FILE)
        log('warning', `The user '${name}' of an included file is overridden by another 'user' line`);
    }
    this.#users.replaceAll(profiles);
  }

  /** The lines for the server's own file, each without the word "user". */
  readonly rewrite = (): string[][] => {
    const users = this.#users;
    const changed = users.list().filter(({ name, profile }) => String(profile) !== String(this.#included(name)));
    const deleted = [...this.#declarations.keys()].filter((name) => !users.named(name) && this.#included(name));
    return [...changed.map((user) => String(user).split(' ').slice(1)), ...deleted.map((name) => [name, DELETED])];
  };

  /** What an included file would make of a user at the next start, which depends on `acl-pubsub-default`. */
  #included(name: string): Profile | undefined {
    const rules = this.#declarations.get(name)?.[INCLUDED_FILE];
    return rules && this.#parse(name, rules);
  }

  #parse(name: string, rules: readonly string[]): Profile | undefined {
    if (name === '' || SEPARATORS.test(name))
      throw faultIn(name, "Usernames can't be empty, or contain spaces or null characters");
    if (rules.length === 1 && rules[0] === DELETED) {
      if (name === this.#users.default.name) throw faultIn(name, 'This user cannot be removed');
      return undefined;
    }
    try {
      return new Profile(this.#users).with(rules, this.#users);
    } catch (error) {
      throw faultIn(name, describeFault(error));
    }
  }
}

function originOf(place: Place | undefined, ownFile: string | undefined): number {
  if (place?.isIncluded) return INCLUDED_FILE;
  return place && place.source === ownFile ? OWN_FILE : COMMAND_LINE;
}

function faultIn(name: string, cause: string): ConfigError {
  return new ConfigError(`Error in user declaration '${name}': ${cause}`);
}
