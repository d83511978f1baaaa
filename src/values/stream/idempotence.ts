import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import type { Hasher } from '../../structures/hash-table/hasher.ts';
import { IDEMPOTENCE, type StreamLayout } from '../../structures/stream/layout.ts';
import { MESSAGE } from '../../structures/stream/messages.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';

export const MAX_DURATION_SECONDS = 86_400;
export const MAX_MESSAGES_PER_PRODUCER = 10_000;

/** For how long a stream remembers a message, and how many of each producer. */
export interface IdempotenceLimits {
  readonly durationSeconds: number;
  readonly maxMessages: number;
}

/** What a producer called a message, and the entry that it became. */
export interface Message {
  readonly name: Slice;
  readonly id: StreamId;
}

/**
 * What a stream remembers of its producers' recent messages, so that XADD can tell a retry from a new one. A
 * message's age is that of its entry's ID, so every server forgets it by itself, and no effect is needed.
 */
export class Idempotence implements IdempotenceLimits {
  declare readonly reads:
    | (keyof IdempotenceLimits | 'addedCount' | 'duplicateCount')
    | ('producerCount' | 'messageCount' | 'header');
  readonly header: Pointer;
  readonly #layout: StreamLayout;

  constructor(layout: StreamLayout, header: Pointer) {
    this.#layout = layout;
    this.header = header;
  }

  get durationSeconds(): number {
    return this.#layout.arena.getInt(this.header, IDEMPOTENCE.durationSeconds);
  }

  get maxMessages(): number {
    return this.#layout.arena.getInt(this.header, IDEMPOTENCE.maxMessages);
  }

  /** How many messages it has ever remembered. */
  get addedCount(): Int64 {
    return this.#layout.arena.getInt64(this.header, IDEMPOTENCE.addedCount);
  }

  set addedCount(count: Int64) {
    this.#layout.arena.setInt64(this.header, IDEMPOTENCE.addedCount, count);
  }

  /** How many retries it has ever noticed. */
  get duplicateCount(): Int64 {
    return this.#layout.arena.getInt64(this.header, IDEMPOTENCE.duplicateCount);
  }

  set duplicateCount(count: Int64) {
    this.#layout.arena.setInt64(this.header, IDEMPOTENCE.duplicateCount, count);
  }

  get producerCount(): number {
    return this.#layout.producers.size(this.header);
  }

  get messageCount(): number {
    return this.#layout.arena.getInt(this.header, IDEMPOTENCE.messageCount);
  }

  /** Forgets every message. */
  setLimits({ durationSeconds, maxMessages }: IdempotenceLimits): void {
    while (this.shrink());
    this.#layout.arena.setInt(this.header, IDEMPOTENCE.durationSeconds, durationSeconds);
    this.#layout.arena.setInt(this.header, IDEMPOTENCE.maxMessages, maxMessages);
  }

  /** The entry that a message became, unless that is too long ago. The clock is read only if there is one. */
  find(producerName: Slice, name: Slice, hasher: Hasher, time: { readonly nowMs: number }): StreamId | undefined {
    const layout = this.#layout;
    const producer = layout.producers.find(this.header, producerName);
    if (producer === NULL) return undefined;
    // The name is likely to be remembered next, which then need not hash it again.
    name.hash = hasher.hash(name);
    const message = layout.messages.find(producer, name, name.hash);
    if (message === NULL || this.#expiryOf(message) <= time.nowMs) return undefined;
    return layout.getId(message, MESSAGE.id);
  }

  /** Remembers a message in place of any with its name. A producer that has too many loses its first. */
  remember(producerName: Slice, { name, id }: Message, hasher: Hasher): void {
    const layout = this.#layout;
    const { arena, messages } = layout;
    const producer = this.#producer(producerName);
    const hash = hasher.hash(name);
    const namesake = messages.find(producer, name, hash);
    if (namesake !== NULL) this.#delete(producer, namesake);
    const message = messages.create(producer, name, hash);
    arena.setInt64(message, MESSAGE.timeMs, typeof id.ms === 'number' ? id.ms : Number.MAX_SAFE_INTEGER);
    layout.setId(message, MESSAGE.id, id);
    layout.messageAges.add(this.header, message);
    arena.setInt(this.header, IDEMPOTENCE.messageCount, this.messageCount + 1);
    if (messages.size(producer) > this.maxMessages) this.#delete(producer, messages.arrivals.first(producer));
  }

  /** When `expire` next has something to do, if ever. */
  get nextExpiryMs(): number | undefined {
    const { messageAges } = this.#layout;
    if (this.messageCount === 0) return undefined;
    return messageAges.isSorted(this.header) ? this.#expiryOf(messageAges.first(this.header)) : 0;
  }

  /** Forgets up to `limit` messages whose time is up. */
  expire(nowMs: number, limit: number): void {
    const { arena, producers, messageAges } = this.#layout;
    for (let left = limit; left > 0; left--) {
      const oldest = messageAges.oldest(this.header);
      if (oldest === NULL || this.#expiryOf(oldest) > nowMs) return;
      // Going through the tree lets a snapshot save the producer first.
      const producerName = producers.keyOf(arena.getPointer(oldest, MESSAGE.producer));
      this.#forget(producers.find(this.header, producerName), oldest);
    }
  }

  /** Forgets one message, and returns false if there was none. */
  shrink(): boolean {
    const { producers, messages } = this.#layout;
    const producer = producers.first(this.header);
    if (producer === NULL) return false;
    const message = messages.arrivals.first(producer);
    // Only a refused allocation leaves a producer without messages.
    if (message === NULL) this.#removeProducer(producer);
    else this.#forget(producer, message);
    return true;
  }

  /** A producer's messages in the order of their arrival. Each name is valid until the next. */
  *messagesOf(producer: Pointer): Generator<Message> {
    const layout = this.#layout;
    const { arrivals } = layout.messages;
    for (let message = arrivals.first(producer); message !== NULL; message = arrivals.next(message))
      yield { name: layout.messages.nameOf(message), id: layout.getId(message, MESSAGE.id) };
  }

  /** Fills a new one that has the same limits. */
  copyTo(target: Idempotence, hasher: Hasher): void {
    const { producers } = this.#layout;
    for (
      let producer = producers.first(this.header);
      producer !== NULL;
      producer = producers.next(this.header, producer)
    )
      for (const message of this.messagesOf(producer)) target.remember(producers.keyOf(producer), message, hasher);
    target.addedCount = this.addedCount;
    target.duplicateCount = this.duplicateCount;
  }

  /** Takes the oldest message and its producer as typical. */
  memoryBytes(): number {
    const { arena, producers, messages, messageAges } = this.#layout;
    const sample = messageAges.first(this.header);
    const bytes = arena.sizeOf(this.header) + producers.overheadBytes(this.header);
    if (sample === NULL) return bytes;
    const producer = arena.getPointer(sample, MESSAGE.producer);
    const messageBytes = arena.sizeOf(sample) + messages.overheadBytes(producer) / messages.size(producer);
    return bytes + this.producerCount * arena.sizeOf(producer) + Math.round(this.messageCount * messageBytes);
  }

  /** Makes the producer if it is new. */
  #producer(name: Slice): Pointer {
    const { producers, messages } = this.#layout;
    const known = producers.find(this.header, name);
    if (known !== NULL) return known;
    const producer = producers.create(this.header, name);
    try {
      messages.initialize(producer);
    } catch (error) {
      this.#removeProducer(producer);
      throw error;
    }
    return producer;
  }

  #expiryOf(message: Pointer): number {
    return Number(this.#layout.messageAges.timeOf(message)) + this.durationSeconds * 1000;
  }

  #forget(producer: Pointer, message: Pointer): void {
    this.#delete(producer, message);
    if (this.#layout.messages.size(producer) === 0) this.#removeProducer(producer);
  }

  #delete(producer: Pointer, message: Pointer): void {
    const { arena, messages, messageAges } = this.#layout;
    messageAges.remove(this.header, message);
    messages.delete(producer, message);
    arena.setInt(this.header, IDEMPOTENCE.messageCount, this.messageCount - 1);
  }

  #removeProducer(producer: Pointer): void {
    const { arena, producers, messages } = this.#layout;
    producers.remove(this.header, producer);
    messages.dispose(producer);
    arena.free(producer);
  }
}
