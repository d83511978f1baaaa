import type { AccessClock } from '../keyspace/access-clock.ts';
import type { KeyTable } from '../keyspace/key-table.ts';
import type { PieceWriter, SavedKey, SnapshotFormat } from '../keyspace/snapshot/format.ts';
import type { ByteBuffer } from '../protocol/byte-buffer.ts';
import type { Slice } from '../protocol/slice.ts';
import { Compressor } from '../structures/packs/lzf.ts';
import { FIELD_TTL_VERSION, Opcode, PORTABLE_VERSION } from './codes.ts';
import { Crc64 } from './crc64.ts';
import { writeAux, writeFunctionLibraries, writeInt64, writeLength, writeString } from './write/output.ts';
import { rdbTypeOf, ValueEncoder } from './write/value-encoder.ts';

export interface RdbOptions {
  /** Such as `redis-ver`, `ctime`, `repl-id` and `aof-base`. */
  readonly aux?: Readonly<Record<string, string | number>>;
  /** The source of each function library. */
  readonly functions?: readonly string[];
  /** `rdbcompression`. On by default. */
  readonly compresses?: boolean;
  /** `rdbchecksum`. On by default. */
  readonly hasChecksum?: boolean;
  /** With it, each key's idle time or frequency is saved where the eviction policy goes by that. */
  readonly access?: AccessClock;
}

/** A snapshot as an RDB: version 10, or 12 if any hash field has a TTL. */
export class RdbFormat implements SnapshotFormat {
  readonly #options: RdbOptions;
  readonly #compressor: Compressor | undefined;
  readonly #values: ValueEncoder;
  readonly #checksum: Crc64 | undefined;
  /** For each database that has not appeared yet: how many keys it has, and how many with a TTL. */
  readonly #sizes = new Map<number, number[]>();

  constructor(options: RdbOptions = {}) {
    this.#options = options;
    this.#compressor = options.compresses === false ? undefined : new Compressor();
    this.#values = new ValueEncoder(this.#compressor);
    this.#checksum = options.hasChecksum === false ? undefined : new Crc64();
  }

  begin(out: ByteBuffer, tables: readonly KeyTable[]): void {
    const version = tables.some((table) => table.fieldTtls.size > 0) ? FIELD_TTL_VERSION : PORTABLE_VERSION;
    out.appendText(`REDIS00${version}`);
    for (const [name, value] of Object.entries(this.#options.aux ?? {})) writeAux(out, name, String(value));
    writeFunctionLibraries(out, this.#options.functions ?? [], this.#compressor);
    for (const [index, table] of tables.entries())
      if (table.size > 0) this.#sizes.set(index, [table.size, table.ttls.size]);
  }

  selectDatabase(out: ByteBuffer, index: number): void {
    out.appendByte(Opcode.selectDatabase);
    writeLength(out, index);
    const sizes = this.#sizes.get(index);
    if (!sizes) return;
    this.#sizes.delete(index);
    out.appendByte(Opcode.resizeDatabase);
    for (const size of sizes) writeLength(out, size);
  }

  writeKey(out: ByteBuffer, saved: SavedKey): void {
    this.#writeHeader(out, saved);
    this.#values.write(out, saved.value);
  }

  beginKey(out: ByteBuffer, saved: SavedKey): PieceWriter {
    this.#writeHeader(out, saved);
    return this.#values.begin(out, saved.value);
  }

  noteOutput({ block, start, end }: Slice): void {
    this.#checksum?.update(block, start, end);
  }

  end(out: ByteBuffer): void {
    out.appendByte(Opcode.end);
    writeInt64(out, this.#checksum?.update(out.block, 0, out.length).value ?? 0);
  }

  #writeHeader(out: ByteBuffer, { key, value, expiresAtMs }: SavedKey): void {
    if (expiresAtMs !== undefined) {
      out.appendByte(Opcode.expiryMs);
      writeInt64(out, expiresAtMs);
    }
    const { access } = this.#options;
    if (access?.countsFrequency) {
      out.appendByte(Opcode.frequency);
      out.appendByte(access.frequency(value.cell.entry));
    } else if (access?.evictsByIdleTime) {
      out.appendByte(Opcode.idleSeconds);
      writeLength(out, access.idleSeconds(value.cell.entry));
    }
    out.appendByte(rdbTypeOf(value));
    writeString(out, key, this.#compressor);
  }
}
