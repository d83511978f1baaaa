import { Opcode, oldestVersionFor, PORTABLE_VERSION, RdbType } from '../codec/codes.ts';
import { RdbInput, STARVED } from '../codec/input.ts';
import { RdbOutput } from '../codec/output.ts';
import { demand, RdbError } from '../codec/rdb-error.ts';
import { ByteBuffer } from '../protocol/byte-buffer.ts';
import { CommandError } from '../protocol/command-error.ts';
import { Slice } from '../protocol/slice.ts';
import { finishWalk } from '../structures/arena/evacuation.ts';
import type { Compressor } from '../structures/packs/lzf.ts';
import type { ReadOnly } from '../values/read-only.ts';
import type { Value } from '../values/value.ts';
import type { ValueStore } from '../values/value-store.ts';
import type { ValueType } from '../values/value-type.ts';
import { CHECKSUM_BYTES, Crc64 } from './crc64.ts';
import { skipKeyMetadata } from './skipped-records.ts';
import { loadAuxField, type ValueLoaders } from './value-loaders.ts';

// What DUMP and FUNCTION DUMP give:
//
//     | records as in an RDB | version: 2 | CRC-64 of all before: 8 |

export const FOOTER_BYTES = 2 + CHECKSUM_BYTES;

export const BAD_PAYLOAD = new CommandError('ERR DUMP payload version or checksum are wrong');

export interface Payload {
  readonly version: number;
  readonly body: Slice;
}

/** Ends a payload. `checksum` covers whatever came before the buffer's contents. */
export function writeFooter(out: ByteBuffer, version: number, checksum = new Crc64()): void {
  out.appendByte(version);
  out.appendByte(0);
  new RdbOutput(out).int64(checksum.update(out.block, 0, out.length).value);
}

/**
 * Returns undefined if the checksum is wrong; Redis 8 writes 0 for none. Any version will do, for as long as its
 * contents are known.
 */
export function openPayload({ block, start, end, length }: Slice): Payload | undefined {
  if (length < FOOTER_BYTES) return undefined;
  const version = block.view.getUint16(end - FOOTER_BYTES, true);
  const stored = block.view.getBigUint64(end - CHECKSUM_BYTES, true);
  if (stored !== 0n && new Crc64().update(block, start, end - CHECKSUM_BYTES).value !== stored) return undefined;
  return { version, body: new Slice(block, start, end - FOOTER_BYTES) };
}

/** Reads a payload's body, all of which is there. Throws an RdbError if it is malformed. */
function readBody<Result>({ body }: Payload, read: (input: RdbInput) => Result): Result {
  try {
    return read(new RdbInput().point(body));
  } catch (error) {
    throw error === STARVED ? new RdbError('payload ends too soon') : error;
  }
}

/** In the oldest version that can hold the value. */
export function dumpValue(value: ReadOnly<Value>, { stillFreezer }: ValueStore, compressor?: Compressor): Slice {
  const out = new ByteBuffer();
  const { rdb } = value.type;
  const rdbType = rdb.typeOf(value);
  out.appendByte(rdbType);
  finishWalk(rdb.save(value, new RdbOutput(out, compressor), stillFreezer));
  writeFooter(out, oldestVersionFor(rdbType));
  return out.contents();
}

/** Gives a string's bytes, or else a draft with the value. Throws an RdbError. */
export function readValue(payload: Payload, loaders: ValueLoaders, draft: (type: ValueType) => Value): Slice | Value {
  return readBody(payload, (input) => {
    let typeByte = input.byte();
    if (typeByte === Opcode.keyMetadataOrSlotImport) {
      for (const step of skipKeyMetadata(input)) step();
      typeByte = input.byte();
    }
    if (typeByte === RdbType.string) return input.string();
    const { type, load } = loaders.find(input, payload.version, typeByte);
    const value = draft(type);
    for (const step of load(value, input)) step();
    demand(!value.isSpent, 'empty value');
    while (type.rdb.auxFields && input.at < input.end && input.byte() === Opcode.aux)
      loadAuxField(value, input.string().toString(), input.string().toString());
    return value;
  });
}

export function dumpFunctions(sources: readonly string[], compressor?: Compressor): Slice {
  const out = new ByteBuffer();
  new RdbOutput(out, compressor).functionLibraries(sources);
  writeFooter(out, PORTABLE_VERSION);
  return out.contents();
}

/** The sources of the libraries. Throws an RdbError whose reason is FUNCTION RESTORE's. */
export function readFunctions(payload: Payload): string[] {
  return readBody(payload, (input) => {
    const sources: string[] = [];
    while (input.at < input.end) {
      const code = input.byte();
      demand(code !== Opcode.earlyFunction, 'Pre-GA function format not supported');
      demand(code === Opcode.functionLibrary, 'given type is not a function');
      sources.push(input.string().toString());
    }
    return sources;
  });
}
