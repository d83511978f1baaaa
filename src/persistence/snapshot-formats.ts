import type { Engine } from '../engine/engine.ts';
import { REDIS_VERSION, RESPITE_VERSION } from '../engine/version.ts';
import type { Keyspace } from '../keyspace/keyspace.ts';
import { CHUNK_BYTES } from '../keyspace/snapshot/chunk-queue.ts';
import { type SnapshotFormat, withEnding } from '../keyspace/snapshot/format.ts';
import { ByteBuffer } from '../protocol/byte-buffer.ts';
import type { Slice } from '../protocol/slice.ts';
import { CommandFormat } from '../rdb/command-format.ts';
import { RdbFormat } from '../rdb/rdb-format.ts';
import { finishWalk } from '../structures/arena/evacuation.ts';
import { rdbchecksum, rdbcompression } from './settings.ts';

/** 'rdb' is a dump or a full sync, and 'valkey-rdb' a full sync for Valkey 9. The other two are an AOF's base. */
export type SnapshotKind = 'rdb' | 'valkey-rdb' | 'aof-base' | 'commands';

export function isDumpOrSync(kind: SnapshotKind | undefined): boolean {
  return kind === 'rdb' || kind === 'valkey-rdb';
}

export type AuxFields = Record<string, string | number>;

export function createFormat(
  { clock, config, keyspace: { gate } }: Pick<Engine, 'clock' | 'config' | 'keyspace'>,
  kind: SnapshotKind,
  functions: readonly string[],
  extraAux: AuxFields,
): SnapshotFormat {
  if (kind === 'commands') return new CommandFormat(functions);
  const aux = {
    'redis-ver': REDIS_VERSION,
    'redis-bits': 64,
    'respite-ver': RESPITE_VERSION,
    ctime: Math.floor(clock.nowMs() / 1000),
    'used-mem': gate.store.arena.usedBytes,
    ...extraAux,
    'aof-base': kind === 'aof-base' ? 1 : 0,
  };
  const compresses = config.of(rdbcompression).value;
  return new RdbFormat({
    aux,
    functions,
    compresses,
    hasChecksum: config.of(rdbchecksum).value,
    access: gate.access,
    isForValkey: kind === 'valkey-rdb',
  });
}

/** The bytes of data that stands still, in borrowed chunks. It needs no marks, so it works while a snapshot has those. */
export function* stillChunks(keyspace: Keyspace, format: SnapshotFormat): Generator<[Slice, keys: number]> {
  const { databases, gate } = keyspace;
  const out = new ByteBuffer();
  let keys = 0;
  format.begin(out, keyspace);
  for (const db of databases.filter((each) => each.keys.size > 0)) {
    format.selectDatabase(out, db.index);
    const scan = db.walk.scanner((key, value) => {
      keys++;
      finishWalk(format.writeKey(out, { key, value, expiresAtMs: db.expiryOf(value) }, gate.store.stillFreezer));
    });
    for (let cursor = scan(0); cursor !== 0; cursor = scan(cursor)) {
      if (out.length < CHUNK_BYTES) continue;
      format.noteOutput?.(out.contents());
      yield [out.contents(), keys];
      out.length = 0;
      keys = 0;
    }
  }
  format.noteOutput?.(out.contents());
  yield [withEnding(out.contents(), format), keys];
}
