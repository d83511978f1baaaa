import type { Args } from '../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../protocol/command-error.ts';
import { matchesGlob } from '../protocol/glob.ts';
import type { Reply } from '../protocol/reply.ts';
import type { Slice } from '../protocol/slice.ts';

// What SCAN, SSCAN, HSCAN and ZSCAN share.

const INVALID_CURSOR = new CommandError('ERR invalid cursor');
const DEFAULT_COUNT = 10;
/** One call looks at no more buckets than this for each element that it was asked for. */
const BUCKETS_PER_ELEMENT = 10;

export interface ScanOptions {
  count: number;
  pattern: Slice | undefined;
  /** SCAN's TYPE. */
  typeName: string | undefined;
  /** HSCAN's NOVALUES, or ZSCAN's NOSCORES. */
  omitsValues: boolean;
  /** WITHTYPE, which Upstash has added to SCAN. */
  addsTypes: boolean;
}

/** Only a cursor's low bits choose a bucket, so dropping those that a number cannot hold changes nothing. */
export function cursorAt(args: Args, index: number): number {
  const text = args.text(index);
  if (!/^\+?\d{1,64}$/.test(text) || BigInt(text) >= 2n ** 64n) throw INVALID_CURSOR;
  return Number(BigInt.asUintN(48, BigInt(text)));
}

/** Reads the options from `start` on. `extras` are those that only this command has. */
export function scanOptionsAt(
  args: Args,
  start: number,
  ...extras: ('type' | 'withtype' | 'novalues' | 'noscores')[]
): ScanOptions {
  const options: ScanOptions = {
    count: DEFAULT_COUNT,
    pattern: undefined,
    typeName: undefined,
    omitsValues: false,
    addsTypes: false,
  };
  for (let i = start; i < args.count; i++) {
    const hasValue = i + 1 < args.count;
    if (hasValue && args.is(i, 'count')) {
      options.count = args.integer(++i);
      if (options.count < 1) throw SYNTAX_ERROR;
    } else if (hasValue && args.is(i, 'match')) {
      options.pattern = args.is(++i, '*') ? undefined : args.at(i);
    } else if (hasValue && extras.includes('type') && args.is(i, 'type')) {
      options.typeName = args.keyword(++i);
    } else if (extras.includes('withtype') && args.is(i, 'withtype')) {
      options.addsTypes = true;
    } else if (args.is(i, 'novalues')) {
      if (!extras.includes('novalues')) throw new CommandError('ERR NOVALUES option can only be used in HSCAN');
      options.omitsValues = true;
    } else if (extras.includes('noscores') && args.is(i, 'noscores')) {
      options.omitsValues = true;
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return options;
}

/** One call's worth of a walk, written to the reply as it is found. */
export class ScanPage {
  readonly #reply: Reply;
  readonly #start: number;
  readonly #options: ScanOptions;
  #seen = 0;
  #itemCount = 0;
  #cursor = 0;

  constructor(reply: Reply, options: ScanOptions) {
    this.#reply = reply;
    this.#start = reply.position;
    this.#options = options;
  }

  /** Counts an element as seen, and returns whether its name matches the pattern. */
  admits(name: Slice): boolean {
    const { pattern } = this.#options;
    this.#seen++;
    return !pattern || matchesGlob(pattern, name);
  }

  add(item: Slice | string): void {
    this.#itemCount++;
    if (typeof item === 'string') this.#reply.text(item);
    else this.#reply.bulk(item);
  }

  /** Calls `step`, which visits one bucket and returns the next cursor, until enough has been seen. */
  fill(cursor: number, step: (cursor: number) => number): void {
    const { count } = this.#options;
    let bucketsLeft = count * BUCKETS_PER_ELEMENT;
    this.#cursor = cursor;
    do this.#cursor = step(this.#cursor);
    while (this.#cursor !== 0 && this.#seen < count && --bucketsLeft > 0);
  }

  /** Puts the cursor and the lengths before the items. */
  finish(): void {
    this.#reply.array(this.#itemCount, this.#start);
    this.#reply.insertText(String(this.#cursor), this.#start);
    this.#reply.array(2, this.#start);
  }
}

/** The reply for a missing key. */
export function replyEmptyScan(reply: Reply): void {
  reply.array(2);
  reply.text('0');
  reply.array(0);
}
