import { Signal } from '../../keyspace/signal.ts';
import type { CommandTable } from '../dispatch/command-table.ts';
import type { HeapBudget } from '../memory/heap-budget.ts';
import { hashPassword, includesHash } from './passwords.ts';
import { Profile, type RuleContext } from './profile.ts';
import { User } from './user.ts';

export const DEFAULT_USER = 'default';

/** The users of one server. */
export class Users implements RuleContext {
  readonly commands: CommandTable;
  readonly heap: HeapBudget;
  startsWithAllChannels = false;
  /** Whom a new connection acts as. It always exists. */
  readonly default: User;
  /** A user was added or removed, or has other rules. */
  readonly changed = new Signal();
  /** Some may be gone. It comes after `changed`. */
  readonly removed = new Signal();
  readonly #byName = new Map<string, User>();
  readonly #restricted = new Set<string>();
  #requiredPassword = '';

  constructor(commands: CommandTable, heap: HeapBudget) {
    this.heap = heap;
    this.commands = commands;
    this.default = new User(DEFAULT_USER, this.#defaultProfile());
    this.#byName.set(DEFAULT_USER, this.default);
    heap.claimUnchecked(this.#heapBytesOf(DEFAULT_USER));
  }

  /** Whether a new connection must log in first. */
  get requireLogin(): boolean {
    const { isEnabled, acceptsAnyPassword } = this.default.profile;
    return !isEnabled || !acceptsAnyPassword;
  }

  /** Whether any user may not do everything. */
  get areRestricted(): boolean {
    return this.#restricted.size > 0;
  }

  named(name: string): User | undefined {
    return this.#byName.get(name);
  }

  /** In order of name. */
  list(): User[] {
    return [...this.#byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** The enabled user that has this name and password. */
  authenticate(name: string, password: string): User | undefined {
    // Hashed first, so that an unknown name is not refused any sooner.
    const hash = hashPassword(password);
    const user = this.#byName.get(name);
    if (!user) return undefined;
    const { isEnabled, acceptsAnyPassword, passwordHashes } = user.profile;
    return (acceptsAnyPassword || includesHash(passwordHashes, hash)) && isEnabled ? user : undefined;
  }

  /** Applies all rules to a user, who is created if need be, or throws a RuleError or an OOM error and applies none. */
  apply(name: string, rules: readonly string[]): void {
    const profile = (this.#byName.get(name)?.profile ?? new Profile(this)).with(rules, this);
    this.heap.requireRoom(name.length + profile.heapBytes - this.#heapBytesOf(name));
    this.#put(name, profile);
    this.changed.emit();
  }

  /** Makes this the default user's only password. An empty one lets anybody in. */
  requirePassword(password: string): void {
    this.#requiredPassword = password;
    this.#put(DEFAULT_USER, this.default.profile.with(this.#passwordRules(), this));
    this.changed.emit();
  }

  /** Returns how many of them existed. */
  remove(names: readonly string[]): number {
    const removed = names.filter((name) => this.#delete(name)).length;
    this.changed.emit();
    if (removed > 0) this.removed.emit();
    return removed;
  }

  /** Makes these the only users. A default user that is not among them starts afresh. */
  replaceAll(profiles: ReadonlyMap<string, Profile>): void {
    this.#put(DEFAULT_USER, this.#defaultProfile());
    for (const name of this.#byName.keys()) if (name !== DEFAULT_USER && !profiles.has(name)) this.#delete(name);
    for (const [name, profile] of profiles) this.#put(name, profile);
    this.changed.emit();
    this.removed.emit();
  }

  #put(name: string, profile: Profile): void {
    this.heap.release(this.#heapBytesOf(name));
    this.heap.claimUnchecked(name.length + profile.heapBytes);
    const user = this.#byName.get(name) ?? new User(name, profile);
    user.profile = profile;
    this.#byName.set(name, user);
    if (user.isUnrestricted) this.#restricted.delete(name);
    else this.#restricted.add(name);
  }

  #heapBytesOf(name: string): number {
    const user = this.#byName.get(name);
    return user ? name.length + user.profile.heapBytes : 0;
  }

  #delete(name: string): boolean {
    this.heap.release(this.#heapBytesOf(name));
    this.#restricted.delete(name);
    return this.#byName.delete(name);
  }

  #defaultProfile(): Profile {
    return new Profile(this).with(['on', '~*', '&*', '+@all', ...this.#passwordRules()], this);
  }

  #passwordRules(): string[] {
    return this.#requiredPassword === '' ? ['nopass'] : ['resetpass', `>${this.#requiredPassword}`];
  }
}
