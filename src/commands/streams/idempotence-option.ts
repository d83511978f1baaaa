import type { Call } from '../../engine/dispatch/call.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import { addToCount, type StreamId } from '../../structures/stream/stream-id.ts';
import type { StreamValue } from '../../values/stream/stream-value.ts';

const TWICE = new CommandError('ERR syntax error, IDMP/IDMPAUTO specified multiple times');
const NO_MESSAGE_NAME = new CommandError('ERR syntax error, IDMP requires a non-empty idempotent ID');

/** XADD's IDMP or IDMPAUTO: who sends the message, and what it is called. */
export class IdempotenceOption {
  /** The index after the option. */
  readonly end: number;
  readonly #producer: Slice;
  #name: Slice | undefined;

  private constructor(args: Args, index: number, isAutomatic: boolean) {
    this.end = index + (isAutomatic ? 2 : 3);
    this.#producer = args.at(index + 1);
    this.#name = isAutomatic ? undefined : args.at(index + 2);
    if (this.#producer.length === 0)
      throw new CommandError(`ERR syntax error, ${isAutomatic ? 'IDMPAUTO' : 'IDMP'} requires a non-empty producer ID`);
    if (this.#name?.length === 0) throw NO_MESSAGE_NAME;
  }

  /** Reads the option at `index`, if there is one. */
  static at(args: Args, index: number, earlier: IdempotenceOption | undefined): IdempotenceOption | undefined {
    const isAutomatic = args.is(index, 'idmpauto');
    if (isAutomatic ? index + 1 >= args.count : !args.is(index, 'idmp') || index + 2 >= args.count) return undefined;
    if (earlier) throw TWICE;
    return new IdempotenceOption(args, index, isAutomatic);
  }

  /** If the message was sent before, counts the retry and returns the ID that it was given then. */
  originalOf({ args, time }: Call, stream: StreamValue, firstField: number): StreamId | undefined {
    const id = stream.findMessage(this.#producer, this.#nameIn(args, stream, firstField), time);
    if (!id) return undefined;
    const idempotence = stream.startIdempotence();
    idempotence.duplicateCount = addToCount(idempotence.duplicateCount, 1);
    return id;
  }

  /** Remembers the stream's newest entry as the message. */
  remember({ args, effects }: Call, stream: StreamValue, firstField: number): void {
    const name = this.#nameIn(args, stream, firstField);
    const id = stream.lastId;
    stream.rememberMessage(this.#producer, { name, id });
    // Apart from the XADD, so that a replica keeps the entry whatever it remembers, and whatever its version.
    if (effects.isHeard) effects.instead('XIDMPRECORD', args.at(1), this.#producer, name, stream.spell(id));
  }

  #nameIn(args: Args, stream: StreamValue, firstField: number): Slice {
    this.#name ??= stream.namer.nameOf(args, firstField);
    return this.#name;
  }
}
