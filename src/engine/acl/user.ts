import type { Args } from '../../protocol/args.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Command } from '../dispatch/command.ts';
import type { Profile } from './profile.ts';
import type { Denial } from './selector.ts';

/** A selector that got further through its checks gives the more useful refusal. */
const RELEVANCE = { command: 0, key: 1, channel: 2 };

/** Whom a client acts as. Its clients keep it while its rules change. */
export class User {
  readonly name: string;
  #profile: Profile;
  #isUnrestricted = false;

  constructor(name: string, profile: Profile) {
    this.name = name;
    this.#profile = profile;
    this.profile = profile;
  }

  get profile(): Profile {
    return this.#profile;
  }

  set profile(profile: Profile) {
    this.#profile = profile;
    this.#isUnrestricted = profile.selectors.some((selector) => selector.isUnrestricted);
  }

  get isUnrestricted(): boolean {
    return this.#isUnrestricted;
  }

  /** Why the user may not make a call of the right arity, or undefined if it may. Asking logs nothing. */
  denial(command: Command, args: Args): Denial | undefined {
    if (this.#isUnrestricted) return undefined;
    let best: Denial | undefined;
    for (const selector of this.#profile.selectors) {
      const denial = selector.denial(command, args);
      if (!denial) return undefined;
      if (!best || (RELEVANCE[denial.reason] - RELEVANCE[best.reason] || denial.index - best.index) > 0) best = denial;
    }
    return best;
  }

  /** For a call that reads keys which its arguments don't name, as SORT does with BY and GET. */
  readsEveryKeyIn(command: Command, args: Args): boolean {
    return this.#profile.selectors.some((selector) => selector.readsEveryKey && !selector.denial(command, args));
  }

  /** For a call that finds its own keys, as a query does: tells which it may use so, or is undefined if it may all. */
  keyFilterFor(command: Command, args: Args, flag: 'access' | 'delete'): ((key: Slice) => boolean) | undefined {
    if (this.#isUnrestricted || (flag === 'access' && this.readsEveryKeyIn(command, args))) return undefined;
    const selectors = this.#profile.selectors.filter((selector) => !selector.denial(command, args));
    const flags = [flag];
    return (key) => selectors.some((selector) => selector.allowsKey(key, flags));
  }

  allowsChannel(name: Slice, isPattern: boolean): boolean {
    return this.#profile.selectors.some((selector) => selector.allowsChannel(name, isPattern));
  }

  /** Its line in ACL LIST, an ACL file or a config file. */
  toString(): string {
    return `user ${this.name} ${this.#profile}`;
  }
}
