import { createReadStream, statSync } from 'node:fs';
import { RdbError } from '../../codec/rdb-error.ts';
import type { Keyspace } from '../../keyspace/keyspace.ts';
import { LoadedKey } from '../../keyspace/loaded-key.ts';
import { describeSystemError } from '../../platform/system-error.ts';
import { RdbDecoder } from '../../rdb/rdb-decoder.ts';
import type { KeyHeader, RdbSink } from '../../rdb/rdb-sink.ts';
import type { KeyListener, KeySource } from '../../remote/analysis/key-source.ts';
import { asBuffer } from '../../runtime/node/bytes.ts';
import { createConfig } from '../../server/assemble.ts';
import { createFeatures } from '../../server/features.ts';
import { createHost } from '../../server/node/host.ts';
import { Server } from '../../server/server.ts';
import { FIRST_MODULE_TYPE_ID } from '../../values/value-type.ts';
import { keyBytes, stringBytes, valueBytes } from './value-estimate.ts';

const CHUNK_BYTES = 256 * 1024;

/** Reads an RDB file as a stream. It holds one key at a time. */
export class DumpSource implements KeySource {
  readonly name: string;
  readonly memory = 'estimated';

  constructor(path: string) {
    this.name = path;
  }

  async read(listener: KeyListener): Promise<void> {
    const server = scratchServer();
    try {
      const { size, mtimeMs } = statSync(this.name);
      const { keyspace } = server.engine;
      const decoder = new RdbDecoder(sinkFor(listener, keyspace), keyspace.gate.store.types, keyspace.auxiliaryRecords);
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
    } finally {
      await server.close();
    }
  }
}

/** It lends its arena and its types, and gets no key. */
function scratchServer(): Server {
  const host = createHost();
  const features = createFeatures(host);
  return new Server({ features, host, config: createConfig(features), logSink: undefined, listens: 'nowhere' });
}

function sinkFor(listener: KeyListener, { gate }: Keyspace): RdbSink {
  const current = new LoadedKey(gate);
  let db = 0;
  let endKey = (): void => {};
  /** Copies what the header only lends, and returns what reports the key once its value is known. */
  const begin = ({ key, expiresAtMs }: KeyHeader, type: string): ((length: number | null, bytes: number) => void) => {
    const facts = {
      db,
      name: asBuffer(key.toOwnBuffer()),
      type,
      expiresAtMs: expiresAtMs === undefined ? null : Number(expiresAtMs),
    };
    const ownBytes = keyBytes(key);
    return (length, bytes) => listener.key({ ...facts, length, memoryBytes: ownBytes + bytes });
  };
  return {
    aux(name, value) {
      // Old versions do not record it, which leaves the file's own time.
      if (name === 'ctime' && /^\d{1,11}$/.test(value)) listener.takenAt(Number(value) * 1000);
    },
    functionLibrary() {},
    auxiliaryRecord() {},
    databaseSize() {},
    selectDatabase(index) {
      db = index;
    },
    stringKey: (header, value) => begin(header, 'string')(value.length, stringBytes(value)),
    beginKey(header, type) {
      const [report, value] = [begin(header, type.name), current.begin(header.key, type)];
      endKey = () => report(type.id < FIRST_MODULE_TYPE_ID ? value.length : null, valueBytes(value));
      return value;
    },
    endKey() {
      endKey();
      current.discard();
      while (gate.reclaimer.step());
    },
  };
}
