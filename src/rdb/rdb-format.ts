import { FIELD_TTL_VERSION, Opcode, oldestVersionFor, PORTABLE_VERSION, VALKEY_VERSION } from '../codec/codes.ts';
import { RdbOutput } from '../codec/output.ts';
import type { AccessClock } from '../keyspace/access-clock.ts';
import type { Keyspace } from '../keyspace/keyspace.ts';
import type { SavedKey, SnapshotFormat } from '../keyspace/snapshot/format.ts';
import { ByteBuffer } from '../protocol/byte-buffer.ts';
import type { Slice } from '../protocol/slice.ts';
import type { Walk } from '../structures/arena/evacuation.ts';
import type { Freezer } from '../structures/freezing/freezer.ts';
import { Compressor } from '../structures/packs/lzf.ts';
import { writeAuxiliaryRecord } from './auxiliary-records.ts';
import { Crc64 } from './crc64.ts';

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
  /** Valkey 9 is to read it, which has its own format for hash field TTLs. */
  readonly isForValkey?: boolean;
}

function oldestVersionOf({ databases, gate }: Keyspace): number {
  let version = PORTABLE_VERSION;
  for (const { id, rdb } of Object.values(gate.store.types.byId)) {
    for (const { keys } of databases)
      if (rdb.newestTypeIn && keys.sizeOfType(id) > 0)
        version = Math.max(version, oldestVersionFor(rdb.newestTypeIn(keys)));
  }
  return version;
}

/** A snapshot as an RDB, of the oldest version that can hold its keys. */
export class RdbFormat implements SnapshotFormat {
  readonly #options: RdbOptions;
  readonly #compressor: Compressor | undefined;
  readonly #checksum: Crc64 | undefined;
  /** For each database that has not appeared yet: how many keys it has, and how many with a TTL. */
  readonly #sizes = new Map<number, number[]>();
  #isValkeyFormat = false;
  #output = new RdbOutput(new ByteBuffer());

  constructor(options: RdbOptions = {}) {
    this.#options = options;
    this.#compressor = options.compresses === false ? undefined : new Compressor();
    this.#checksum = options.hasChecksum === false ? undefined : new Crc64();
  }

  begin(buffer: ByteBuffer, keyspace?: Keyspace): void {
    const out = this.#outputTo(buffer);
    const tables = keyspace?.databases.map((db) => db.keys) ?? [];
    const version = keyspace ? oldestVersionOf(keyspace) : PORTABLE_VERSION;
    this.#isValkeyFormat = this.#options.isForValkey === true && version === FIELD_TTL_VERSION;
    buffer.appendText(this.#isValkeyFormat ? `VALKEY0${VALKEY_VERSION}` : `REDIS00${version}`);
    for (const [name, value] of Object.entries(this.#options.aux ?? {})) out.aux(name, String(value));
    for (const record of keyspace?.auxiliaryRecords ?? []) if (record.hasData) writeAuxiliaryRecord(out, record);
    out.functionLibraries(this.#options.functions ?? []);
    for (const [index, table] of tables.entries())
      if (table.size > 0) this.#sizes.set(index, [table.size, table.ttls.size]);
  }

  selectDatabase(buffer: ByteBuffer, index: number): void {
    const out = this.#outputTo(buffer);
    out.byte(Opcode.selectDatabase);
    out.length(index);
    const sizes = this.#sizes.get(index);
    if (!sizes) return;
    this.#sizes.delete(index);
    out.byte(Opcode.resizeDatabase);
    for (const size of sizes) out.length(size);
  }

  writeKey(buffer: ByteBuffer, { key, value, expiresAtMs }: SavedKey, freezer: Freezer): Walk | undefined {
    const out = this.#outputTo(buffer);
    if (expiresAtMs !== undefined) {
      out.byte(Opcode.expiryMs);
      out.int64(expiresAtMs);
    }
    const { access } = this.#options;
    if (access?.countsFrequency) {
      out.byte(Opcode.frequency);
      out.byte(access.frequencyOf(value));
    } else if (access?.evictsByIdleTime) {
      out.byte(Opcode.idleSeconds);
      out.length(access.idleSecondsOf(value));
    }
    const rdb = (this.#isValkeyFormat && value.type.rdb.forValkey) || value.type.rdb;
    out.byte(rdb.typeOf(value));
    out.string(key);
    return rdb.save(value, out, freezer);
  }

  noteOutput({ block, start, end }: Slice): void {
    this.#checksum?.update(block, start, end);
  }

  end(buffer: ByteBuffer): void {
    const out = this.#outputTo(buffer);
    out.byte(Opcode.end);
    out.int64(this.#checksum?.update(buffer.block, 0, buffer.length).value ?? 0);
  }

  #outputTo(buffer: ByteBuffer): RdbOutput {
    if (this.#output.buffer !== buffer) this.#output = new RdbOutput(buffer, this.#compressor);
    return this.#output;
  }
}
