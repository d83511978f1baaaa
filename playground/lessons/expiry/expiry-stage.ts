import { startEmbedding } from '../../../src/server/embedding/start-embedding.ts';
import { toMs } from '../../scripts/command-lines.ts';
import { commandRunner, only } from '../../scripts/command-runner.ts';
import type { Stage } from '../../scripts/stage.ts';
import { byName, describeKeys, MAX_SHOWN_KEYS, textOf } from '../stored-keys.ts';

/** Times are milliseconds since the stage began. */
export interface TimedKey {
  readonly name: string;
  readonly sinceMs: number;
  readonly expiresAtMs: number | undefined;
  /** 'lazy' if a command found it expired, and 'active' if the server went looking. */
  readonly deleted?: { readonly how: 'lazy' | 'active'; readonly atMs: number };
}

export interface ExpiryView {
  readonly nowMs: number;
  readonly keys: readonly TimedKey[];
}

export async function startExpiry(): Promise<Stage<ExpiryView>> {
  const config = { 'enable-debug-command': true };
  const { server, handle } = await startEmbedding({ listen: false, clock: 'frozen', config });
  const { engine } = server;
  const startMs = handle.clock.now();
  const nowMs = (): number => handle.clock.now() - startMs;
  const known = new Map<string, TimedKey>();

  engine.keyspace.gate.keyDropped.listen((dbIndex, name, reason) => {
    const key = known.get(textOf(name));
    if (!key || dbIndex !== 0 || reason !== 'expired') return;
    known.set(key.name, { ...key, deleted: { how: engine.executor.depth > 0 ? 'lazy' : 'active', atMs: nowMs() } });
  });

  function follow(): void {
    const stored = describeKeys(engine, (value, db) => ({ expiry: db.expiryOf(value) }));
    for (const { name, deleted } of known.values())
      if (!deleted && !stored.some((key) => key.name === name)) known.delete(name);
    for (const { name, expiry } of stored) {
      const before = known.get(name);
      const sinceMs = before && !before.deleted ? before.sinceMs : nowMs();
      known.set(name, { name, sinceMs, expiresAtMs: expiry === undefined ? undefined : Number(expiry) - startMs });
    }
  }

  const advance = (seconds: string): void => handle.clock.advance(toMs(seconds));
  return {
    run: commandRunner({ recipients: only(() => handle), actions: { advance }, afterCommand: follow }),
    async look() {
      const keys = [...known.values()].sort((a, b) => a.sinceMs - b.sinceMs || byName(a, b));
      return { nowMs: nowMs(), keys: keys.slice(-MAX_SHOWN_KEYS) };
    },
    close: handle.close,
  };
}
