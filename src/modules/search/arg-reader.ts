import { excerpt } from '../../engine/reporting/excerpt.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { parseDouble } from '../../protocol/double.ts';
import { parseInt64 } from '../../protocol/integer.ts';

const MAX_SHOWN_BYTES = 256;
/** A string, and about what a command makes of it. */
const HEAP_BYTES_PER_ARGUMENT = 256;

/** A user's text, short enough for an error. */
export function shown(text: string): string {
  return excerpt(text, MAX_SHOWN_BYTES);
}

export function unsupported(what: string): CommandError {
  return new CommandError(`${what} is not supported by respite`);
}

export function badArguments(option: string, reason: string): CommandError {
  return new CommandError(`Bad arguments for ${option}: ${reason}`);
}

/** Reads a command's options from left to right. Each method is told which option it reads for, to name in errors. */
export class ArgReader {
  readonly #args: Args;
  readonly #start: number;
  readonly #end: number;
  #at: number;

  constructor(args: Args, start: number, end = args.count) {
    this.#args = args;
    this.#start = start;
    this.#at = start;
    this.#end = end;
  }

  get left(): number {
    return this.#end - this.#at;
  }

  /** Passes the next argument if it is this keyword, in any letter case. */
  take(keyword: string): boolean {
    if (this.left === 0 || this.#args.lengthAt(this.#at) !== keyword.length) return false;
    if (!this.#args.is(this.#at, keyword.toLowerCase())) return false;
    this.#at++;
    return true;
  }

  /** The same for the first of several keywords that fits, which it returns. */
  takeOneOf<Keyword extends string>(keywords: readonly Keyword[]): Keyword | undefined {
    return keywords.find((keyword) => this.take(keyword));
  }

  text(option: string): string {
    this.#args.heap?.borrow(HEAP_BYTES_PER_ARGUMENT);
    return this.#args.text(this.#next(option));
  }

  oneOf<Keyword extends string>(option: string, keywords: readonly Keyword[]): Keyword {
    const keyword = this.takeOneOf(keywords);
    if (keyword) return keyword;
    throw badArguments(option, `Expected one of ${keywords.join(', ')}, but got \`${shown(this.text(option))}\``);
  }

  integer(option: string, min = 0, max = Number.MAX_SAFE_INTEGER): number {
    return within(option, Number(parseInt64(this.#args.at(this.#next(option)))), min, max);
  }

  double(option: string, min = 0, max = Number.MAX_VALUE): number {
    return within(option, Number(parseDouble(this.#args.at(this.#next(option)))), min, max);
  }

  /** Passes a count and so many arguments, and returns a reader of those. */
  counted(option: string): ArgReader {
    const count = this.integer(option);
    if (count > this.left) throw missingArgument(option);
    this.#at += count;
    return new ArgReader(this.#args, this.#at - count, this.#at);
  }

  /** A reader of what is left, which goes on by itself. */
  copy(): ArgReader {
    return new ArgReader(this.#args, this.#at, this.#end);
  }

  rest(): string[] {
    return Array.from({ length: this.left }, () => this.text(''));
  }

  /** The error for a next argument that fits nothing. */
  unknown(option = '<main>'): CommandError {
    const position = this.#at - this.#start + 1;
    return new CommandError(`Unknown argument \`${shown(this.text(option))}\` at position ${position} for ${option}`);
  }

  expectEnd(option?: string): void {
    if (this.left > 0) throw this.unknown(option);
  }

  #next(option: string): number {
    if (this.left === 0) throw missingArgument(option);
    return this.#at++;
  }
}

function missingArgument(option: string): CommandError {
  return badArguments(option, 'Expected an argument, but none provided');
}

function within(option: string, value: number, min: number, max: number): number {
  if (Number.isNaN(value)) throw badArguments(option, 'Could not convert argument to expected type');
  if (value < min || value > max) throw badArguments(option, 'Value is outside acceptable bounds');
  return value;
}
