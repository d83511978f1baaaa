import { ByteBuffer } from '../protocol/byte-buffer.ts';
import { CommandError } from '../protocol/command-error.ts';
import { Slice } from '../protocol/slice.ts';
import type { Compressor } from '../structures/packs/lzf.ts';
import type { ReadOnly } from '../values/read-only.ts';
import { TypeId, type Value, type ValueType } from '../values/value.ts';
import { VALUE_TYPES, valueIn } from '../values/value-types.ts';
import { ACTIVE_TIMES_AUX, FIELD_TTL_VERSION, isKnownVersion, Opcode, PORTABLE_VERSION, RdbType } from './codes.ts';
import { CHECKSUM_BYTES, Crc64 } from './crc64.ts';
import { demand, RdbError } from './rdb-error.ts';
import { RdbInput, STARVED } from './read/input.ts';
import { ValueBuilder } from './read/value-builder.ts';
import { ValueDecoder } from './read/value-decoder.ts';
import { writeFunctionLibraries, writeInt64 } from './write/output.ts';
import { rdbTypeOf, ValueEncoder } from './write/value-encoder.ts';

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
  writeInt64(out, checksum.update(out.block, 0, out.length).value);
}

/** Returns undefined if the version or the checksum is wrong. */
export function openPayload({ block, start, end, length }: Slice): Payload | undefined {
  if (length < FOOTER_BYTES) return undefined;
  const version = block.view.getUint16(end - FOOTER_BYTES, true);
  const stored = block.view.getBigUint64(end - CHECKSUM_BYTES, true);
  if (version !== 0 && !isKnownVersion(version)) return undefined;
  if (new Crc64().update(block, start, end - CHECKSUM_BYTES).value !== stored) return undefined;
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
export function dumpValue({ cell }: ReadOnly<Value>, compressor?: Compressor): Slice {
  const value = valueIn(cell);
  const out = new ByteBuffer();
  const rdbType = rdbTypeOf(value);
  out.appendByte(rdbType);
  new ValueEncoder(compressor).write(out, value);
  writeFooter(out, rdbType >= RdbType.timedHash ? FIELD_TTL_VERSION : PORTABLE_VERSION);
  return out.contents();
}

/** Gives a string's bytes, or else a draft with the value. Throws an RdbError. */
export function readValue(payload: Payload, draft: (type: ValueType) => Value): Slice | Value {
  return readBody(payload, (input) => {
    const rdbType = input.byte();
    if (rdbType === RdbType.string) return input.string();
    const { typeId, steps } = new ValueDecoder(input, payload.version).readerFor(rdbType);
    const value = draft(VALUE_TYPES.find(({ id }) => id === typeId) as ValueType);
    const builder = new ValueBuilder(value.cell);
    for (const step of steps(builder)) step();
    builder.finish();
    demand(!value.isSpent, 'empty value');
    const hasAux = typeId === TypeId.stream && input.at < input.end && input.byte() === Opcode.aux;
    if (hasAux && input.string().toString() === ACTIVE_TIMES_AUX) builder.activeTimes(input.string().toString());
    return value;
  });
}

export function dumpFunctions(sources: readonly string[], compressor?: Compressor): Slice {
  const out = new ByteBuffer();
  writeFunctionLibraries(out, sources, compressor);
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
