import type { PieceWriter, SavedStream } from '../../keyspace/snapshot/format.ts';
import { isCompact, writeAllPieces } from '../../keyspace/snapshot/pieces.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import * as allocationBytes from '../../structures/packs/allocation-bytes.ts';
import * as intset from '../../structures/packs/intset.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import * as listpack from '../../structures/packs/listpack.ts';
import type { Compressor } from '../../structures/packs/lzf.ts';
import * as quicklist from '../../structures/quicklist/nodes.ts';
import { ID_BYTES, type StreamId } from '../../structures/stream/stream-id.ts';
import { BloomFilter } from '../../values/bloom-filter.ts';
import { contentsOf } from '../../values/hash/encoding.ts';
import { Hash } from '../../values/hash/hash.ts';
import { SetValue } from '../../values/set/set-value.ts';
import { SortedSetValue } from '../../values/sorted-set/sorted-set-value.ts';
import { StreamValue } from '../../values/stream/stream-value.ts';
import { StringValue } from '../../values/string-value.ts';
import { TypeId, type Value } from '../../values/value.ts';
import { BLOOM_MODULE_ID, Container, ModuleTag, RdbType } from '../codes.ts';
import { writeDouble, writeInt64, writeLength, writeRawId, writeString } from './output.ts';
import { writeStreamTail } from './stream-tail.ts';

const KEPT_BUFFER_BYTES = 128 * 1024;

/** The type that a value is written as. All are in version 10, but for those of a hash with TTLs. */
export function rdbTypeOf(value: Value): number {
  const { typeId } = value.cell;
  if (typeId === TypeId.string) return RdbType.string;
  if (typeId === TypeId.list) return RdbType.quicklist;
  if (typeId === TypeId.stream) return RdbType.streamWithCounts;
  if (typeId === TypeId.bloom) return RdbType.module;
  const { encoding } = value;
  if (typeId === TypeId.set) return encoding === 'intset' ? RdbType.intset : RdbType.set;
  if (typeId === TypeId.zset) return encoding === 'listpack' ? RdbType.zsetListpack : RdbType.zset;
  if ((value as Hash).firstExpiryMs === undefined) return encoding === 'listpack' ? RdbType.hashListpack : RdbType.hash;
  return encoding === 'hashtable' ? RdbType.timedHash : RdbType.timedHashListpack;
}

/** Writes values, without their type and key. */
export class ValueEncoder {
  readonly #compressor: Compressor | undefined;
  readonly #bytes = new Slice();
  readonly #listpack = new ByteBuffer();

  constructor(compressor: Compressor | undefined) {
    this.#compressor = compressor;
  }

  write(out: ByteBuffer, value: Value): void {
    if (value instanceof StringValue) return writeString(out, value.bytes(), this.#compressor);
    const rdbType = rdbTypeOf(value);
    if (isCompact(value) && rdbType !== RdbType.set && rdbType !== RdbType.hash)
      return this.#writePacked(out, value, rdbType);
    const writer = this.begin(out, value);
    if (value instanceof SetValue) value.forEach((member) => void writer.setMember(member));
    else if (value instanceof Hash) value.forEach((field, text, atMs) => void writer.hashField(field, text, atMs));
    else if (value instanceof SortedSetValue) {
      // Highest first, so that a loader always inserts at the head of its skiplist.
      value.forEachPlace((place) => writer.scoredMember(value.atPlace(place).member(), value.cursor.score()));
    } else writeAllPieces(value, writer);
  }

  /** Writes what comes before a value's pieces. */
  begin(out: ByteBuffer, value: Value): PieceWriter {
    const { arena, pointer, typeId } = value.cell;
    const writer = new RdbPieceWriter(out, typeId, this.#compressor);
    if (value instanceof BloomFilter) {
      writeBloomHead(out, value);
    } else if (value instanceof StreamValue) {
      writeLength(out, value.nodeCount);
    } else if (typeId !== TypeId.string) {
      writer.firstExpiryMs = value instanceof Hash ? value.firstExpiryMs : undefined;
      if (writer.firstExpiryMs !== undefined) writeInt64(out, writer.firstExpiryMs);
      writeLength(out, typeId === TypeId.list ? quicklist.nodeCount(arena, pointer) : value.length);
    }
    return writer;
  }

  #writePacked(out: ByteBuffer, value: Value, rdbType: number): void {
    const { cell } = value;
    const { arena, pointer } = cell;
    if (rdbType === RdbType.timedHashListpack) writeInt64(out, (value as Hash).firstExpiryMs as number);
    if (rdbType === RdbType.quicklist) {
      writeLength(out, 1);
      writeLength(out, Container.listpack);
    }
    if (rdbType === RdbType.quicklist || rdbType === RdbType.intset) {
      const length = (rdbType === RdbType.intset ? intset : listpack).byteLength(arena, pointer);
      return writeString(out, allocationBytes.read(arena, pointer, length, this.#bytes), this.#compressor);
    }
    const pack = value instanceof Hash ? contentsOf(cell) : pointer;
    writeString(out, leanPack.toListpack(arena, pack, this.#listpack), this.#compressor);
    if (this.#listpack.capacity > KEPT_BUFFER_BYTES) this.#listpack.release();
  }
}

function writeBloomHead(out: ByteBuffer, { shape, length }: BloomFilter): void {
  writeLength(out, BLOOM_MODULE_ID);
  writeLength(out, ModuleTag.double);
  writeDouble(out, shape.errorRate);
  for (const count of [shape.capacity, shape.expansion, length]) {
    writeLength(out, ModuleTag.unsigned);
    writeLength(out, count);
  }
}

class RdbPieceWriter implements PieceWriter {
  /** Of a hash with TTLs, whose other times are written in relation to it. */
  firstExpiryMs: number | undefined;
  readonly #out: ByteBuffer;
  readonly #isModuleValue: boolean;
  readonly #compressor: Compressor | undefined;

  constructor(out: ByteBuffer, typeId: number, compressor: Compressor | undefined) {
    this.#out = out;
    this.#isModuleValue = typeId === TypeId.bloom;
    this.#compressor = compressor;
  }

  setMember(member: Slice): void {
    writeString(this.#out, member, this.#compressor);
  }

  scoredMember(member: Slice, score: number): void {
    writeString(this.#out, member, this.#compressor);
    writeDouble(this.#out, score);
  }

  hashField(field: Slice, value: Slice, expiresAtMs: number | undefined): void {
    const { firstExpiryMs } = this;
    if (firstExpiryMs !== undefined)
      writeLength(this.#out, expiresAtMs === undefined ? 0 : expiresAtMs - firstExpiryMs + 1);
    writeString(this.#out, field, this.#compressor);
    writeString(this.#out, value, this.#compressor);
  }

  listNode(pack: Slice): void {
    writeLength(this.#out, Container.listpack);
    writeString(this.#out, pack, this.#compressor);
  }

  streamNode(masterId: StreamId, pack: Slice): void {
    writeLength(this.#out, ID_BYTES);
    writeRawId(this.#out, masterId);
    writeString(this.#out, pack, this.#compressor);
  }

  streamTail(stream: SavedStream): Walk {
    return writeStreamTail(this.#out, stream);
  }

  /** Never compressed, since the compressed length would have to come first. */
  bytes(chunk: Slice, offset: number, totalBytes: number): void {
    if (offset === 0) {
      if (this.#isModuleValue) writeLength(this.#out, ModuleTag.string);
      writeLength(this.#out, totalBytes);
    }
    this.#out.append(chunk);
  }

  finish(): void {
    if (this.#isModuleValue) writeLength(this.#out, ModuleTag.end);
  }
}
