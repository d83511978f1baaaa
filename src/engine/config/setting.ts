import type { Place } from './directive.ts';
import { ConfigError, type SettingType } from './setting-types.ts';

/** A configuration directive, declared once for the config file, CONFIG and the reference. */
export interface SettingSpec<T = unknown> {
  readonly name: string;
  readonly summary: string;
  readonly type: SettingType<T>;
  readonly default: T;
  /** Older names that still work. */
  readonly aliases?: readonly string[];
  /** Whether CONFIG SET may change it: by default yes; if 'protected', only as `enable-protected-configs` allows. */
  readonly changes?: 'never' | 'protected';
  /** Never shown in a log, MONITOR or SLOWLOG. */
  readonly isSecret?: boolean;
  /** CONFIG GET shows it only when asked for by name. */
  readonly isHidden?: boolean;
  /** CONFIG SET refuses it while data is being loaded. */
  readonly isFixedWhileLoading?: boolean;
  /** It names a file, which CONFIG SET reads again even if the name is the same. */
  readonly isVolatile?: boolean;
  /** It tunes something that respite does not have, and is accepted so that Redis's config files work. */
  readonly isInert?: boolean;
}

export function setting<T>(spec: SettingSpec<T>): SettingSpec<T> {
  return spec;
}

/** Puts a value to use. It may throw a ConfigError, and is then called again with the old value. */
export type Applier<T> = (value: T) => void | Promise<void>;

/** One server's value for a setting. */
export class Setting<T = unknown> {
  readonly spec: SettingSpec<T>;
  value: T;
  /** Whether it was given a value, as opposed to having its default. */
  isSet = false;
  /** Whether an included file gave it a value, which CONFIG REWRITE must then override. */
  isIncluded = false;
  /** Its value follows from something that is kept elsewhere, so CONFIG REWRITE leaves it out. */
  isDerived = false;
  /** Where the configuration last gave it one. */
  place: Place | undefined = undefined;
  readonly #appliers: ((value: unknown) => void | Promise<void>)[] = [];

  constructor(spec: SettingSpec<T>) {
    this.spec = spec;
    this.value = spec.default;
  }

  /** Calls `apply` with the value now, and after every change. */
  follow(apply: (value: T) => void): void {
    this.onChange(apply);
    apply(this.value);
  }

  /** Keeps a field equal to the value, for code that reads it on a hot path. */
  bind<Field extends string>(target: Record<Field, T>, field: Field): void {
    this.follow((value) => {
      target[field] = value;
    });
  }

  onChange(apply: Applier<T>): void {
    this.#appliers.push(apply as Applier<unknown>);
  }

  /** Reads a value without taking it. */
  parse(words: readonly string[]): T {
    if (!this.spec.type.isMultiWord && words.length !== 1) throw new ConfigError('wrong number of arguments');
    return this.spec.type.parse(words, this.value);
  }

  format(): string {
    return this.spec.type.format(this.value);
  }

  /**
   * Puts the present value to use, yielding to wait for appliers that take time.
   * An applier that several settings share runs once for each `done`.
   */
  *apply(done = new Set<unknown>()): Generator<Promise<unknown>, void, unknown> {
    for (const apply of this.#appliers) {
      if (done.has(apply)) continue;
      done.add(apply);
      const pending = apply(this.value);
      if (pending instanceof Promise) yield pending;
    }
  }
}
