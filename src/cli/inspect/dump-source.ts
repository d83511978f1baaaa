import { createReadStream, statSync } from 'node:fs';
import { describeSystemError } from '../../platform/system-error.ts';
import { RdbError } from '../../rdb/rdb-error.ts';
import { RdbDecoder } from '../../rdb/read/rdb-decoder.ts';
import type { KeyHeader, RdbSink } from '../../rdb/read/sink.ts';
import { asBuffer } from '../../runtime/node/bytes.ts';
import { TypeId } from '../../values/value.ts';
import { VALUE_TYPES } from '../../values/value-types.ts';
import type { KeyListener, KeySource } from './key-source.ts';
import { keyBytes, stringBytes, ValueEstimate } from './value-estimate.ts';

const CHUNK_BYTES = 256 * 1024;
const TYPE_NAMES = new Map(VALUE_TYPES.map(({ id, name }) => [id, name]));

/** Reads an RDB file as a stream. It holds no more of it than its longest string. */
export class DumpSource implements KeySource {
  readonly name: string;
  readonly memory = 'estimated';

  constructor(path: string) {
    this.name = path;
  }

  async read(listener: KeyListener): Promise<void> {
    try {
      const { size, mtimeMs } = statSync(this.name);
      const decoder = new RdbDecoder(sinkFor(listener));
      listener.takenAt(mtimeMs);
      for await (const chunk of createReadStream(this.name, { highWaterMark: CHUNK_BYTES })) {
        decoder.push(chunk);
        if (decoder.run() === 'done') break;
        // A pipe has no size.
        listener.progress(size > 0 ? Math.min(1, decoder.offset / size) : 0);
      }
      decoder.end();
    } catch (cause) {
      if (!(cause instanceof RdbError)) throw new Error(`Could not read ${this.name}: ${describeSystemError(cause)}`);
      throw new Error(`${this.name} is not an RDB file that respite can read: ${cause.message}`);
    }
  }
}

function sinkFor(listener: KeyListener): RdbSink {
  let db = 0;
  let endKey = (): void => {};
  /** Copies what the header only lends, and returns what reports the key once its value is known. */
  const begin = ({ key, typeId, expiresAtMs }: KeyHeader): ((length: number, valueBytes: number) => void) => {
    const name = asBuffer(key.toOwnBuffer());
    const ownBytes = keyBytes(key);
    return (length, valueBytes) =>
      listener.key({
        db,
        name,
        type: TYPE_NAMES.get(typeId) as string,
        length: typeId === TypeId.bloom ? null : length,
        memoryBytes: ownBytes + valueBytes,
        expiresAtMs: expiresAtMs === undefined ? null : Number(expiresAtMs),
      });
  };
  return {
    aux(name, value) {
      // Old versions do not record it, which leaves the file's own time.
      if (name === 'ctime' && /^\d{1,11}$/.test(value)) listener.takenAt(Number(value) * 1000);
    },
    functionLibrary() {},
    selectDatabase(index) {
      db = index;
    },
    stringKey: (header, value) => begin(header)(value.length, stringBytes(value)),
    beginKey(header) {
      const [report, estimate] = [begin(header), new ValueEstimate(header.typeId)];
      endKey = () => report(estimate.length, estimate.bytes);
      return estimate;
    },
    endKey: () => endKey(),
  };
}
