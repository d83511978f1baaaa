import { fromByteString, toByteString } from '../../protocol/bytes.ts';
import { type Int64, parseInt64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';

/** A setting was given a value that it cannot take. The message names only the cause. */
export class ConfigError extends Error {}

/** How a setting's value is read and shown. Text is latin1. */
export interface SettingType<T> {
  /** What it accepts, for the reference. */
  readonly description: string;
  /** Takes any number of words instead of exactly one. CONFIG SET splits its value at spaces for these. */
  readonly isMultiWord?: boolean;
  /** `previous` is for a value that is changed in part. */
  parse(words: readonly string[], previous: T): T;
  /** As CONFIG GET shows it. */
  format(value: T): string;
  /** For a directive whose lines in a config file add up. */
  accumulate?(earlier: T, later: T): T;
  /** The lines that CONFIG REWRITE writes, each without the name, if not just one. */
  toLines?(value: T): string[][];
  /** The line that undoes all earlier ones, for a value whose own lines add to them, or may be none. */
  readonly resetLine?: string[];
}

const MEMORY_UNITS: Record<string, number> = {
  '': 1,
  b: 1,
  k: 1e3,
  kb: 2 ** 10,
  m: 1e6,
  mb: 2 ** 20,
  g: 1e9,
  gb: 2 ** 30,
};

export const yesNo: SettingType<boolean> = {
  description: 'yes or no',
  parse([word]) {
    if (!/^(yes|no)$/i.test(word)) throw new ConfigError("argument must be 'yes' or 'no'");
    return word.toLowerCase() === 'yes';
  },
  format: (value) => (value ? 'yes' : 'no'),
};

export const text: SettingType<string> = { description: 'text', parse: ([word]) => word, format: (value) => value };

/** A path, held as the ordinary string that Node's functions take. */
export const path: SettingType<string> = {
  description: 'path',
  parse: ([word]) => fromByteString(word),
  format: (value) => toByteString(value),
};

export function integer(min: Int64, max: Int64): SettingType<number> {
  return {
    description: 'integer',
    parse([word]) {
      const value = parseInt64(Slice.of(word));
      if (value === undefined) throw new ConfigError("argument couldn't be parsed into an integer");
      return within(value, min, max);
    },
    format: (value) => formatInteger(value, max),
  };
}

/** A number of bytes, with an optional unit. */
export function memory(min: Int64, max: Int64): SettingType<number> {
  return {
    description: 'size',
    parse([word]) {
      const bytes = parseMemory(word);
      if (bytes === undefined) throw new ConfigError('argument must be a memory value');
      return within(bytes, min, max);
    },
    format: (value) => formatInteger(value, max),
    toLines(value) {
      const unit = ['gb', 'mb', 'kb'].find((name) => value > 0 && value < max && value % MEMORY_UNITS[name] === 0);
      return [[unit ? `${value / MEMORY_UNITS[unit]}${unit}` : formatInteger(value, max)]];
    },
  };
}

export function oneOf<const Choice extends string>(...choices: Choice[]): SettingType<Choice> {
  return {
    description: choices.join(', '),
    parse([word]) {
      const choice = choices.find((candidate) => candidate.toLowerCase() === word.toLowerCase());
      if (choice === undefined)
        throw new ConfigError(`argument(s) must be one of the following: ${choices.join(', ')}`);
      return choice;
    },
    format: (value) => value,
  };
}

/** A file's name without a directory. */
export function fileName(refusal: string): SettingType<string> {
  return { ...restricted(path, (name) => !/[/\\]/.test(name), refusal), description: 'file name' };
}

/** Refuses some values of another type. */
export function restricted<T>(type: SettingType<T>, accepts: (value: T) => boolean, refusal: string): SettingType<T> {
  return {
    ...type,
    parse(words, previous) {
      const value = type.parse(words, previous);
      if (!accepts(value)) throw new ConfigError(refusal);
      return value;
    },
  };
}

export function parseMemory(word: string): bigint | undefined {
  const match = /^(\d{0,20})(|b|[kmg]b?)$/.exec(word.toLowerCase());
  return match ? BigInt(match[1]) * BigInt(MEMORY_UNITS[match[2]]) : undefined;
}

function within(value: Int64, min: Int64, max: Int64): number {
  if (value < min || value > max) throw new ConfigError(`argument must be between ${min} and ${max} inclusive`);
  return Number(value);
}

/** A 64-bit maximum rounds up as a number, and must not come back as a value that is out of range. */
function formatInteger(value: number, max: Int64): string {
  return String(value > max ? max : BigInt(value));
}
