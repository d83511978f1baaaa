import type { PieceWriter, SavedKey, SavedStream } from '../../keyspace/snapshot/format.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { DoubleText } from '../../protocol/double-text.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';
import { BloomFilter } from '../../values/bloom-filter.ts';
import { TypeId } from '../../values/value.ts';
import { PORTABLE_VERSION, RdbType } from '../codes.ts';
import { Crc64 } from '../crc64.ts';
import { FOOTER_BYTES, writeFooter } from '../payload.ts';
import { CheckedListpack } from '../read/packed.ts';
import { walkStreamNode } from '../read/stream-entries.ts';
import { writeLength } from './output.ts';
import { CRLF, writeArgument, writeCommand, writeCount } from './resp.ts';
import { ValueEncoder } from './value-encoder.ts';

/** A command takes elements until it has this many arguments, or bytes. */
const BATCH_ARGUMENTS = 128;
const BATCH_BYTES = 1024 * 1024;
const ADDING_COMMANDS: Readonly<Record<number, string>> = {
  [TypeId.list]: 'RPUSH',
  [TypeId.set]: 'SADD',
  [TypeId.zset]: 'ZADD',
  [TypeId.hash]: 'HMSET',
};

/** Scratch space for one key at a time. */
export class CommandBuffers {
  /** The arguments of the next command. */
  readonly batch = new ByteBuffer();
  /** Commands that follow the batch, and those that follow all pieces. */
  readonly afterBatch = new ByteBuffer();
  readonly tail = new ByteBuffer();
  readonly pack = new CheckedListpack();
  readonly score = new DoubleText();
}

/** Writes the commands that make one key. */
export class KeyCommands implements PieceWriter {
  readonly #out: ByteBuffer;
  readonly #key: Slice;
  readonly #typeId: number;
  readonly #buffers: CommandBuffers;
  #argumentCount = 0;
  /** No command builds a Bloom filter from its bits, so it goes out as the payload of a RESTORE. */
  #payload: { readonly writer: PieceWriter; readonly checksum: Crc64 } | undefined;

  constructor(out: ByteBuffer, { key, value, expiresAtMs }: SavedKey, buffers: CommandBuffers) {
    this.#out = out;
    this.#key = key;
    this.#typeId = value.cell.typeId;
    this.#buffers = buffers;
    if (value instanceof BloomFilter) this.#beginPayload(value);
    if (expiresAtMs !== undefined) writeCommand(buffers.tail, ['PEXPIREAT', key, expiresAtMs]);
  }

  setMember(member: Slice): void {
    this.#add(member);
  }

  listElement(element: Slice): void {
    this.#add(element);
  }

  scoredMember(member: Slice, score: number): void {
    this.#add(this.#buffers.score.of(score), member);
  }

  hashField(field: Slice, value: Slice, expiresAtMs: number | undefined): void {
    if (expiresAtMs !== undefined)
      writeCommand(this.#buffers.afterBatch, ['HPEXPIREAT', this.#key, expiresAtMs, 'FIELDS', 1, field]);
    this.#add(field, value);
  }

  listNode(bytes: Slice): void {
    for (const pack = this.#buffers.pack.reopen(bytes); !pack.isAtEnd; ) this.#add(pack.next());
  }

  streamNode(masterId: StreamId, bytes: Slice): void {
    walkStreamNode(
      this.#buffers.pack.reopen(bytes),
      masterId,
      (id, fieldCount) => writeCommand(this.#out, ['XADD', this.#key, id.toString()], 2 * fieldCount),
      (text) => writeArgument(this.#out, text),
    );
  }

  streamTail(stream: SavedStream): Walk {
    return writeStreamState(this.#out, this.#key, stream);
  }

  bytes(chunk: Slice, offset: number, totalBytes: number): void {
    const out = this.#out;
    if (this.#payload) {
      const { batch } = this.#buffers;
      this.#payload.writer.bytes(chunk, offset, totalBytes);
      this.#payload.checksum.update(batch.block, 0, batch.length);
      return this.#move(batch);
    }
    if (offset === 0) {
      writeCommand(out, ['SET', this.#key], 1);
      writeCount(out, '$', totalBytes);
    }
    out.append(chunk);
    if (offset + chunk.length === totalBytes) out.appendText(CRLF);
  }

  finish(): void {
    const { batch, tail } = this.#buffers;
    if (this.#payload) {
      this.#payload.writer.finish();
      writeFooter(batch, PORTABLE_VERSION, this.#payload.checksum);
      batch.appendText(CRLF);
      this.#move(batch);
    }
    this.#flush();
    this.#move(tail);
  }

  #beginPayload(filter: BloomFilter): void {
    const { batch } = this.#buffers;
    batch.appendByte(RdbType.module);
    this.#payload = { writer: new ValueEncoder(undefined).begin(batch, filter), checksum: new Crc64() };
    // Each layer has a tag and a length before its bits, and the value ends with one more tag.
    const lengths = new ByteBuffer();
    let bytes = batch.length + 1 + FOOTER_BYTES;
    for (let i = 0; i < filter.layerCount; i++) {
      writeLength(lengths, filter.bitsOf(i).length);
      bytes += 1 + filter.bitsOf(i).length;
    }
    writeCommand(this.#out, ['RESTORE', this.#key, 0], 1);
    writeCount(this.#out, '$', bytes + lengths.length);
  }

  #add(first: Slice, second?: Slice): void {
    const { batch } = this.#buffers;
    writeArgument(batch, first);
    if (second) writeArgument(batch, second);
    this.#argumentCount += second ? 2 : 1;
    if (this.#argumentCount >= BATCH_ARGUMENTS || batch.length >= BATCH_BYTES) this.#flush();
  }

  #flush(): void {
    if (this.#argumentCount === 0) return;
    writeCommand(this.#out, [ADDING_COMMANDS[this.#typeId], this.#key], this.#argumentCount);
    this.#argumentCount = 0;
    this.#move(this.#buffers.batch);
    this.#move(this.#buffers.afterBatch);
  }

  #move(buffer: ByteBuffer): void {
    this.#out.append(buffer.contents());
    buffer.length = 0;
  }
}

/** As in Redis, commands cannot bring back a consumer's times, nor a pending entry that was deleted from the stream. */
function* writeStreamState(out: ByteBuffer, key: Slice, stream: SavedStream): Walk {
  if (stream.length === 0) writeCommand(out, ['XADD', key, 'MAXLEN', 0, '0-1', 'x', 'y']);
  const counts = ['ENTRIESADDED', stream.entriesAdded, 'MAXDELETEDID', stream.maxDeletedId.toString()];
  writeCommand(out, ['XSETID', key, stream.lastId.toString(), ...counts]);
  for (const group of stream.groups()) {
    const name = group.name.copy();
    writeCommand(out, ['XGROUP', 'CREATE', key, name, group.lastId.toString(), 'ENTRIESREAD', group.entriesRead]);
    for (const consumer of group.consumers()) writeCommand(out, ['XGROUP', 'CREATECONSUMER', key, name, consumer.name]);
    for (const { id, deliveredAtMs, deliveryCount, consumerName } of group.pendingEntries()) {
      const options = ['TIME', deliveredAtMs, 'RETRYCOUNT', deliveryCount, 'JUSTID', 'FORCE'];
      writeCommand(out, ['XCLAIM', key, name, consumerName, 0, id.toString(), ...options]);
      yield;
    }
  }
}
