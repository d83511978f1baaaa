import type { KeyTable } from '../../keyspace/key-table.ts';
import { Prefetcher } from '../../keyspace/prefetcher.ts';
import { Args } from '../../protocol/args.ts';
import { type Block, EMPTY_BLOCK } from '../../protocol/block.ts';
import { FrameBatch } from '../../protocol/frame-batch.ts';
import { parseInt64 } from '../../protocol/integer.ts';
import { INCOMPLETE } from '../../protocol/request-parser.ts';
import { Slice } from '../../protocol/slice.ts';
import type { ValueStore } from '../../values/value-store.ts';
import type { Command } from '../dispatch/command.ts';
import type { CommandTable } from '../dispatch/command-table.ts';
import { lastKeyIndex } from '../dispatch/key-spec.ts';

/**
 * Reads requests before their turn, a pipeline's or those of many clients, and prefetches the keys and members that
 * they name. It then hands them out one by one, so nothing is parsed, looked up or hashed twice.
 */
export class LookAhead {
  /** The request that `take` last gave. */
  args = new Args();
  command: Command | undefined = undefined;
  readonly #table: CommandTable;
  readonly #prefetcher: Prefetcher;
  readonly #frames = new FrameBatch();
  /** For each frame. */
  readonly #commands: (Command | undefined)[] = [];
  readonly #keyTables: (KeyTable | undefined)[] = [];
  readonly #name = new Slice();
  #next = 0;
  #namesMembers = false;

  constructor(store: ValueStore, table: CommandTable) {
    this.#table = table;
    this.#prefetcher = new Prefetcher(store);
  }

  get isFull(): boolean {
    return this.#frames.isFull;
  }

  /** Whether it has read a request that starts at this offset or later. */
  reaches(at: number): boolean {
    const frames = this.#frames;
    return frames.count > 0 && frames.startOf(frames.count - 1) >= at;
  }

  /** Starts anew on a block. Next, `read` its ranges in order, and `prefetch`. */
  open(block: Block): void {
    this.#frames.reset(block);
    this.#next = 0;
    this.#namesMembers = false;
  }

  read(start: number, end: number, keys: KeyTable): void {
    const frames = this.#frames;
    const first = frames.count;
    frames.scan(start, end);
    for (let frame = first; frame < frames.count; frame++) {
      const named = this.#table.find(frames.nameOf(frame, this.#name));
      const command = named?.isContainer ? this.#table.lookup(frames.show(frame, this.args)) : named;
      this.#commands[frame] = command;
      if (command === undefined) continue;
      if (this.#prefetcher.helps(keys)) this.#noteKeys(command, frames.show(frame, this.args), keys);
      if (command.memberIndex === 0) continue;
      this.#keyTables[frame] = keys;
      this.#namesMembers = true;
    }
  }

  prefetch(): void {
    this.#prefetcher.fetch();
    if (!this.#namesMembers) return;
    const frames = this.#frames;
    for (let frame = 0; frame < frames.count; frame++) {
      const keys = this.#keyTables[frame];
      if (keys === undefined) continue;
      this.#keyTables[frame] = undefined;
      if (frames.count > 1) this.#noteMember(this.#commands[frame] as Command, frames.show(frame, this.args), keys);
    }
    this.#prefetcher.fetchMembers();
  }

  /** Makes the request at an offset the current one and returns where it ends, or INCOMPLETE if it has not read that. */
  take(at: number): number {
    const frames = this.#frames;
    let next = this.#next;
    while (next < frames.count && frames.startOf(next) < at) next++;
    if (next >= frames.count || frames.startOf(next) !== at) return INCOMPLETE;
    this.#next = next + 1;
    frames.show(next, this.args);
    this.command = this.#commands[next];
    return frames.endOf(next);
  }

  /** The block's bytes are about to change. */
  close(): void {
    this.open(EMPTY_BLOCK);
  }

  /** Lets go of the last buffer that it has read. */
  forget(): void {
    this.args.forget();
    this.#name.point(EMPTY_BLOCK, 0, 0);
  }

  /** Leaves the current arguments to a command that goes on after this turn. */
  giveUpArgs(): void {
    this.args = new Args();
  }

  #noteKeys({ keyRanges, keyCountIndex, countedKeyStep: step }: Command, args: Args, keys: KeyTable): void {
    if (keyRanges !== undefined && keyRanges.length > 0) {
      const range = keyRanges[0];
      this.#noteRange(args, range.first, lastKeyIndex(range, args.count), range.step, keys);
    } else if (keyCountIndex > 0 && keyCountIndex < args.count) {
      const keyCount = parseInt64(args.at(keyCountIndex));
      if (typeof keyCount === 'number')
        this.#noteRange(args, keyCountIndex + 1, keyCountIndex + keyCount * step, step, keys);
    }
  }

  #noteRange(args: Args, first: number, last: number, step: number, keys: KeyTable): void {
    const prefetcher = this.#prefetcher;
    for (let index = first; index <= last && index < args.count; index += step)
      args.noteHash(index, prefetcher.add(keys, args.at(index)));
  }

  #noteMember({ memberIndex }: Command, args: Args, keys: KeyTable): void {
    const index = memberIndex < 0 ? args.count + memberIndex : memberIndex;
    if (index < 2 || index >= args.count || this.#prefetcher.isFull) return;
    args.noteHash(index, this.#prefetcher.addMember(keys, args.at(1), args.at(index)));
  }
}
