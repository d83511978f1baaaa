import type { Engine } from '../engine/engine.ts';
import type { Loading } from '../persistence/loading.ts';
import type { Snapshots } from '../persistence/snapshots.ts';
import type { Storage } from '../persistence/storage.ts';
import { type History, isReplicationId, type Position } from './history.ts';
import type { Producer } from './master/producer.ts';
import type { Upstream } from './replica/upstream.ts';
import type { Role } from './role.ts';

export interface RestartParts extends Pick<Engine, 'effects' | 'keyspace' | 'lifecycle'> {
  readonly role: Role;
  readonly history: History;
  readonly producer: Producer;
  readonly upstream: Upstream;
  readonly loading: Loading;
  readonly snapshots: Snapshots;
  readonly storage: Storage | undefined;
}

const AUX_FIELDS = ['repl-id', 'repl-offset', 'repl-stream-db'];
/** Redis and its tools skip an annotation that they do not know. */
const ANNOTATION = 'REPL';

function parsePosition(
  [id = '', offset = '', dbIndex = '']: (string | undefined)[],
  dbCount: number,
): Position | undefined {
  const isSound =
    isReplicationId(id) && /^\d{1,15}$/.test(offset) && /^\d+$/.test(dbIndex) && Number(dbIndex) < dbCount;
  return isSound ? { id, offset: Number(offset), dbIndex: Number(dbIndex) } : undefined;
}

/**
 * Lets a restarted server resume instead of syncing anew. An RDB names its position in AUX fields. An AOF
 * names it in an annotation that a clean shutdown appends, which holds only while no command follows it.
 */
export function resumeAfterRestarts(parts: RestartParts): void {
  const { effects, history, keyspace, lifecycle, loading, producer, role, snapshots, storage, upstream } = parts;
  const isKnown = (): boolean => (role.master ? upstream.canResume : history.backlog !== undefined);

  snapshots.auxSources.push(() => ({
    // A replica's stream selects no database anew for its own replicas, so they need this in any case.
    ...(history.backlog && { 'repl-stream-db': history.dbIndex }),
    ...(isKnown() && { 'repl-id': history.id, 'repl-offset': history.offset }),
  }));
  lifecycle.shutdownSteps.push(() => {
    if (isKnown() && storage?.aof.state === 'on')
      storage.aof.appender?.annotate([ANNOTATION, history.id, history.offset, history.dbIndex].join(':'));
  });

  let hasRestored = false;
  const restore = (): void => {
    if (hasRestored) return;
    hasRestored = true;
    const [name, ...fields] = loading.lastAnnotation?.split(':') ?? [];
    const saved =
      loading.source === 'aof'
        ? name === ANNOTATION
          ? fields
          : []
        : AUX_FIELDS.map((field) => loading.aux.get(field));
    const position = parsePosition(saved, keyspace.databases.length);
    if (position) role.restore(position);
  };
  loading.expiryVetoes.add(() => role.master !== undefined);
  // The replicas still hold the keys that expired while their master was down.
  loading.keyLeftOut.listen((dbIndex, key) => {
    restore();
    if (history.backlog) producer.send([effects.expiryCommand, key.toBuffer()], dbIndex);
  });
  lifecycle.startUpSteps.push(async () => {
    restore();
    upstream.start();
  });
}
