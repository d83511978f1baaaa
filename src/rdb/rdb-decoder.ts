import { isValkeyVersion, Opcode, RdbType } from '../codec/codes.ts';
import { RdbInput, STARVED } from '../codec/input.ts';
import { type ModuleId, readModuleId } from '../codec/module-fields.ts';
import { demand, RdbError } from '../codec/rdb-error.ts';
import type { Step, Steps } from '../codec/steps.ts';
import type { AuxiliaryRecord } from '../keyspace/auxiliary-record.ts';
import { Block } from '../protocol/block.ts';
import { ByteBuffer } from '../protocol/byte-buffer.ts';
import { Slice } from '../protocol/slice.ts';
import type { TypeTable } from '../values/value-types.ts';
import { loadAuxiliaryRecord } from './auxiliary-records.ts';
import { CHECKSUM_BYTES, Crc64 } from './crc64.ts';
import type { KeyHeader, RdbSink } from './rdb-sink.ts';
import { skipKeyMetadata, skipSlotImport } from './skipped-records.ts';
import { ValueLoaders } from './value-loaders.ts';

const HEADER_BYTES = 9;
const FIRST_VERSION_WITH_CHECKSUM = 5;
/** The clock is asked after so many steps, or so many bytes. */
const BATCH_STEPS = 256;
const BATCH_BYTES = 64 * 1024;

export type DecodeStatus = 'done' | 'needs-input' | 'out-of-time';

/**
 * Decodes an RDB that arrives in chunks of any size into calls of a sink. It
 * holds only the input that it has not used yet: at most the longest string, and one chunk.
 */
export class RdbDecoder {
  /** 0 until the header is read. */
  version = 0;
  readonly #sink: RdbSink;
  readonly #types: TypeTable;
  readonly #loaders: ValueLoaders;
  readonly #records: readonly AuxiliaryRecord[];
  readonly #checksum: Crc64 | undefined;
  readonly #buffer = new ByteBuffer();
  readonly #input = new RdbInput();
  readonly #header: KeyHeader = {
    offset: 0,
    key: new Slice(),
    expiresAtMs: undefined,
    idleSeconds: undefined,
    frequency: undefined,
  };
  /** Bytes that were used and have left the buffer. */
  #droppedBytes = 0;
  /** What is left of the value or record that is being read, and the step of it that has yet to succeed. */
  #steps: Iterator<Step, void> | undefined;
  #step: Step | void = undefined;
  #isInKey = false;
  #isDone = false;

  constructor(sink: RdbSink, types: TypeTable, records: readonly AuxiliaryRecord[], verifiesChecksum = true) {
    this.#types = types;
    this.#loaders = new ValueLoaders(types);
    this.#records = records;
    this.#sink = sink;
    this.#checksum = verifiesChecksum ? new Crc64() : undefined;
  }

  /** Bytes decoded so far. Once done, the length of the RDB. */
  get offset(): number {
    return this.#droppedBytes + this.#input.at;
  }

  /** Adds input, which is copied. */
  push(chunk: Uint8Array): void {
    const buffer = this.#buffer;
    const input = this.#input;
    const used = input.at;
    this.#checksum?.update(buffer.block, 0, used);
    this.#droppedBytes += used;
    input.wantedEnd -= used;
    buffer.consume(used);
    buffer.appendRange(new Block(chunk), 0, chunk.length);
    input.point(buffer.contents());
  }

  /** Decodes what has been pushed, while there is time. Throws an RdbError, after which it is good for nothing. */
  run(hasTime: () => boolean = () => true): DecodeStatus {
    const input = this.#input;
    let stepStart = input.at;
    if (input.wantedEnd > input.end) return 'needs-input';
    try {
      while (!this.#isDone) {
        const batchEnd = input.at + BATCH_BYTES;
        for (let i = 0; i < BATCH_STEPS && input.at < batchEnd && !this.#isDone; i++) {
          stepStart = input.at;
          if (this.#steps) this.#takeStep(this.#steps);
          else if (this.version > 0) this.#readRecord();
          else this.#readHeader();
        }
        if (!this.#isDone && !hasTime()) return 'out-of-time';
      }
      return 'done';
    } catch (error) {
      input.at = stepStart;
      if (error === STARVED) return 'needs-input';
      throw error instanceof RdbError && error.offset === undefined ? error.at(this.offset) : error;
    }
  }

  /** Says that there is no more input. Throws an RdbError unless the RDB is complete. */
  end(): void {
    if (this.run() !== 'done') throw new RdbError('unexpected end of file').at(this.offset);
  }

  /** Once done: the input that came after the RDB. */
  rest(): Uint8Array {
    return this.#buffer.block.bytes.subarray(this.#input.at, this.#input.end);
  }

  #readHeader(): void {
    const match = /^(?:REDIS(\d{4})|VALKEY(\d{3}))$/.exec(this.#input.raw(HEADER_BYTES).toString());
    demand(match, 'wrong signature');
    this.version = Number(match[1] ?? match[2]);
    // A later version is read for as long as its contents are known.
    demand(this.version > 0, `can't handle RDB format version ${this.version}`);
  }

  #readRecord(): void {
    const input = this.#input;
    const header = this.#header;
    header.offset = this.offset;
    const code = input.byte();
    if (code >= Opcode.keyMetadataOrSlotImport) return this.#readOpcode(code);
    header.key = input.string(0);
    if (code === RdbType.string) {
      this.#sink.stringKey(header, input.string(1));
    } else {
      const { type, load } = this.#loaders.find(input, this.version, code, header.key);
      this.#steps = load(this.#sink.beginKey(header, type), input)[Symbol.iterator]();
      this.#isInKey = true;
    }
    header.expiresAtMs = header.idleSeconds = header.frequency = undefined;
  }

  #takeStep(steps: Iterator<Step, void>): void {
    this.#step ??= steps.next().value;
    if (this.#step) {
      this.#step();
      this.#step = undefined;
    } else {
      this.#steps = undefined;
      if (this.#isInKey) this.#sink.endKey();
      this.#isInKey = false;
    }
  }

  #readOpcode(code: number): void {
    const input = this.#input;
    const header = this.#header;
    if (code === Opcode.expiryMs) header.expiresAtMs = input.int64();
    else if (code === Opcode.expirySeconds) header.expiresAtMs = input.int32() * 1000;
    else if (code === Opcode.idleSeconds) header.idleSeconds = Number(input.unsigned());
    else if (code === Opcode.frequency) header.frequency = input.byte();
    else if (code === Opcode.selectDatabase) this.#sink.selectDatabase(input.length());
    else if (code === Opcode.aux) this.#sink.aux(input.string().toString(), input.string().toString());
    else if (code === Opcode.functionLibrary) this.#sink.functionLibrary(input.string().toString());
    else if (code === Opcode.end) this.#readChecksum();
    else if (code === Opcode.earlyFunction) throw new RdbError('function in a format from before Redis 7.0');
    else if (code === Opcode.moduleAux) this.#steps = this.#auxiliaryRecord(readModuleId(input));
    else if (code !== Opcode.keyMetadataOrSlotImport) this.#readSizes(code);
    else this.#steps = isValkeyVersion(this.version) ? skipSlotImport(input) : skipKeyMetadata(input);
  }

  *#auxiliaryRecord(id: ModuleId): Steps {
    this.#types.installDeferred();
    const record = this.#records.find(({ name }) => name === id.name);
    const apply = yield* loadAuxiliaryRecord(this.#input, id, record);
    if (apply) this.#sink.auxiliaryRecord(apply);
  }

  /** Keys, and keys with a TTL: of the database, or of a slot whose number comes first. */
  #readSizes(code: number): void {
    const input = this.#input;
    if (code === Opcode.slotInfo) input.unsigned();
    const keyCount = Number(input.unsigned());
    input.unsigned();
    if (code === Opcode.resizeDatabase) this.#sink.databaseSize(keyCount);
  }

  #readChecksum(): void {
    const input = this.#input;
    if (this.version >= FIRST_VERSION_WITH_CHECKSUM) {
      const at = input.skip(CHECKSUM_BYTES);
      const stored = input.block.view.getBigUint64(at, true);
      // Zero says that the writer computed none.
      if (this.#checksum && stored !== 0n)
        demand(this.#checksum.update(input.block, 0, at).value === stored, 'wrong RDB checksum');
    }
    this.#isDone = true;
  }
}
