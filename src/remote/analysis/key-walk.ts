import type { RespValue } from '../../protocol/reply-parser.ts';
import { accepted, ask, databaseSizes, fieldsIn, printable, type Responder } from '../ask.ts';
import { formatRaw } from '../format-reply.ts';
import { LENGTHS } from '../lengths.ts';
import type { KeyFacts, KeyListener } from './key-source.ts';

/** Few enough that one batch keeps the server's other clients waiting for about a millisecond. */
const SCAN_COUNT = 256;

export interface WalkOptions {
  /** Undefined stands for all of them. */
  readonly db?: number | undefined;
  /** The time that the server's TTLs count from. */
  nowMs(): number;
}

/** Walks one server with SCAN, and asks about each batch of keys in two pipelines of constant-time commands. */
export async function walkKeys(
  server: Responder,
  listener: Pick<KeyListener, 'key' | 'progress'>,
  { db: onlyDb, nowMs }: WalkOptions,
): Promise<void> {
  // Both may be refused. One keeps the walk from making every key look recently used, and the other lets a
  // cluster's replica answer.
  await Promise.all([server.send(['CLIENT', 'NO-TOUCH', 'ON']), server.send(['READONLY'])]);
  const allSizes = databaseSizes(fieldsIn(await ask(server, 'INFO', 'keyspace')));
  const sizes = onlyDb === undefined ? allSizes : new Map([[onlyDb, allSizes.get(onlyDb) ?? 0]]);
  const expectedKeys = [...sizes.values()].reduce((sum, keys) => sum + keys, 0);
  let seenKeys = 0;
  for (const db of sizes.keys()) {
    // A cluster node has only database 0, where a connection starts.
    if (db !== 0) await ask(server, 'SELECT', db);
    let cursor = '0';
    do {
      const [next, batch] = (await ask(server, 'SCAN', cursor, 'COUNT', SCAN_COUNT)).value as RespValue[];
      const names = (batch.value as RespValue[]).map(({ value }) => value as Uint8Array);
      for (const facts of await Promise.all(names.map((name) => describeKey(server, db, name, nowMs))))
        if (facts) listener.key(facts);
      cursor = formatRaw(next);
      seenKeys += names.length;
      listener.progress(Math.min(1, seenKeys / Math.max(1, expectedKeys)));
    } while (cursor !== '0');
  }
}

/** Undefined for a key that has gone, or changed its type, since the scan. */
async function describeKey(
  server: Responder,
  db: number,
  name: Uint8Array,
  nowMs: () => number,
): Promise<KeyFacts | undefined> {
  const [typeName, ttlMs, memoryBytes] = await Promise.all(
    [['TYPE'], ['PTTL'], ['MEMORY', 'USAGE']].map((command) => askAbout(server, command, name)),
  );
  if (typeName === null || typeName === 'none' || ttlMs === null || ttlMs === -2 || memoryBytes === null)
    return undefined;
  const expiresAtMs = ttlMs === -1 ? null : nowMs() + Number(ttlMs);
  const type = String(typeName);
  const facts = { db, name, type, length: null, memoryBytes: Number(memoryBytes), expiresAtMs };
  const command = LENGTHS.get(type)?.command;
  if (!command) return { ...facts, type: printable(type) };
  const length = await askAbout(server, [command], name);
  return length === null ? undefined : { ...facts, length: Number(length) };
}

/** Null if the key is no longer this server's, or of the command's type. */
async function askAbout(server: Responder, command: readonly string[], name: Uint8Array): Promise<RespValue['value']> {
  const request = [...command, name];
  let reply = await server.send(request);
  // A cluster node that is importing a slot shows the keys that it has got so far only after ASKING.
  if (reply.type === 'error' && reply.value.startsWith('MOVED '))
    [, reply] = await Promise.all([server.send(['ASKING']), server.send(request)]);
  if (reply.type === 'error' && /^(MOVED|ASK|WRONGTYPE) /.test(reply.value)) return null;
  return accepted(command[0], reply).value;
}
