import type { Client } from '../../../engine/clients/client.ts';
import type { SettingSpec } from '../../../engine/config/setting.ts';
import type { Command } from '../../../engine/dispatch/command.ts';
import type { Engine } from '../../../engine/engine.ts';
import { excerpt, LOG_HEAP_SHARE } from '../../../engine/reporting/excerpt.ts';
import type { Args } from '../../../protocol/args.ts';
import type { ReplyTree } from '../../reply-tree.ts';
import { shownArgument } from '../shown-argument.ts';
import { entryMaxArgc, entryMaxStringLen } from './settings.ts';

const MAX_NAME_BYTES = 4096;
const ENTRY_HEAP_BYTES = 256;
const WORD_HEAP_BYTES = 48;

type LogParts = Pick<Engine, 'clock' | 'config' | 'executor' | 'heap'>;

/** `amount` is microseconds in the slow log, and bytes in the others. */
type Entry = readonly [id: number, unixSeconds: number, amount: number, words: string[], address: string, name: string];

function heapBytesOf([, , , words, , name]: Entry): number {
  return words.reduce((bytes, word) => bytes + WORD_HEAP_BYTES + word.length, ENTRY_HEAP_BYTES + name.length);
}

/** The latest commands that stood out in one way: by their time, their request or their reply. */
export class CommandLog {
  maxLength = 0;
  /** By ID. The IDs are consecutive, up to `#nextId`. */
  readonly entries = new Map<number, Entry>();
  readonly #parts: LogParts;
  #nextId = 0;
  #heapBytes = 0;

  constructor(parts: LogParts, maxLength: SettingSpec<number>) {
    this.#parts = parts;
    parts.config.of(maxLength).bind(this as CommandLog, 'maxLength');
  }

  /** Returns whether the command is one that gets logged. */
  add(client: Client, command: Command, args: Args, amount: number): boolean {
    if (this.maxLength === 0 || command.has('skip_slowlog') || client.kind === 'loader') return false;
    const { clock, executor, heap } = this.#parts;
    const { entries } = this;
    const limitBytes = heap.limitBytes * LOG_HEAP_SHARE;
    // What a script calls goes on the account of the client that ran it.
    const { connection, name } = executor.caller ?? client;
    const id = this.#nextId++;
    const words = this.#excerptOf(command, args, limitBytes / 2);
    const address = connection?.transport.remoteAddress ?? '';
    const entry: Entry = [id, Math.floor(clock.nowMs() / 1000), amount, words, address, excerpt(name, MAX_NAME_BYTES)];
    entries.set(id, entry);
    this.#heapBytes += heapBytesOf(entry);
    while (entries.size > this.maxLength || this.#heapBytes > limitBytes) {
      const oldestId = this.#nextId - entries.size;
      this.#heapBytes -= heapBytesOf(entries.get(oldestId) as Entry);
      entries.delete(oldestId);
    }
    return true;
  }

  /** A count of -1 gives all. */
  newest(count: number): ReplyTree[] {
    const length = count === -1 ? this.entries.size : Math.min(count, this.entries.size);
    return Array.from({ length }, (_, age) => this.entries.get(this.#nextId - 1 - age) as ReplyTree);
  }

  clear(): void {
    this.entries.clear();
    this.#heapBytes = 0;
  }

  /** The start of a command. It fits in `roomBytes`, however much the settings allow. */
  #excerptOf(command: Command, args: Args, roomBytes: number): string[] {
    const { config } = this.#parts;
    const maxCount = config.of(entryMaxArgc).value;
    const count = args.count > maxCount ? maxCount - 1 : args.count;
    const words: string[] = [];
    for (let leftBytes = Math.floor(roomBytes); words.length < count && leftBytes > 0; ) {
      const maxBytes = Math.min(config.of(entryMaxStringLen).value, leftBytes);
      const word = excerpt(shownArgument(command, args, words.length), maxBytes);
      words.push(word);
      leftBytes -= WORD_HEAP_BYTES + word.length;
    }
    return words.length < args.count ? [...words, `... (${args.count - words.length} more arguments)`] : words;
  }
}
