import { expect } from 'vitest';
import { DATABASES } from '../differential/draw.ts';
import { type Node, untilCaughtUp } from '../support/replication-nodes.ts';
import type { Plain } from '../support/replies.ts';
import { bytesOf } from './random-writes.ts';

// DEBUG DIGEST leaves out a stream's groups and producers, and each make digests field TTLs in its own way.

type Ask = (command: string, ...args: (string | number | Buffer)[]) => Promise<Plain[]>;

function pairsOf(list: Plain): [string, Plain][] {
  const items = list as Plain[];
  return Array.from({ length: items.length / 2 }, (_, at) => [items[2 * at] as string, items[2 * at + 1]]);
}

const fieldsOf = (list: Plain) => Object.fromEntries(pairsOf(list));

async function readHash(ask: Ask) {
  const pairs = pairsOf(await ask('HGETALL'));
  const names = pairs.map(([name]) => bytesOf(name));
  const times = await ask('HPEXPIRETIME', 'FIELDS', names.length, ...names).catch(() => []);
  return Object.fromEntries(pairs.map(([name, value], at) => [name, [value, times[at] ?? -1]]));
}

async function readStream(node: Node, key: Buffer) {
  const info = fieldsOf(await node.call('XINFO', 'STREAM', key, 'FULL', 'COUNT', 0));
  return {
    entries: info.entries,
    lastId: info['last-generated-id'],
    added: info['entries-added'],
    // Only respite can take this back to 0-0 after a trim that has left holes.
    maxDeletedId: String(info['max-deleted-entry-id']).replace(/^0-1$/, '0-0'),
    messages: info['iids-tracked'] ?? 0,
    groups: (info.groups as Plain[]).map(fieldsOf).map((group) => ({
      name: group.name,
      lastId: group['last-delivered-id'],
      pending: (group.pending as Plain[][]).map(([id, consumer]) => [id, consumer]),
      consumers: (group.consumers as Plain[]).map((consumer) => fieldsOf(consumer).name),
    })),
  };
}

async function read(node: Node, key: Buffer) {
  const ask: Ask = (command, ...args) => node.call(command, key, ...args) as Promise<Plain[]>;
  const type = await node.call('TYPE', key);
  if (type === 'string') return ask('GET');
  if (type === 'list') return ask('LRANGE', 0, -1);
  if (type === 'set') return (await ask('SMEMBERS')).sort();
  if (type === 'hash') return readHash(ask);
  if (type === 'stream') return readStream(node, key);
  if (type !== 'zset') return type;
  // Each server works out the distances of STOREDIST for itself, and their last digits depend on its compiler.
  const scoreOf = (text: Plain) => Number(Number(String(text).replace('inf', 'Infinity')).toFixed(4)) + 0;
  return pairsOf(await ask('ZRANGE', 0, -1, 'WITHSCORES')).map(([member, score]) => [member, scoreOf(score)]);
}

/** Visits the keys of each database together, and ends in the first. */
export async function forEachKey(nodes: readonly Node[], visit: (key: Buffer, db: number) => Promise<unknown>) {
  for (let db = DATABASES - 1; db >= 0; db--) {
    for (const node of nodes) await node.call('SELECT', db);
    await Promise.all(((await nodes[0].call('KEYS', '*')) as string[]).map((key) => visit(bytesOf(key), db)));
  }
}

/** All that a server holds, in a form that is the same for every make. */
export async function contentsOf(node: Node): Promise<Record<string, unknown>> {
  const contents: Record<string, unknown> = {};
  await forEachKey([node], async (key, db) => {
    contents[`${db} ${key.toString('latin1')}`] = [await read(node, key), await node.call('PEXPIRETIME', key)];
  });
  return contents;
}

export async function expectSameContents(master: Node, replica: Node): Promise<void> {
  await untilCaughtUp(master, replica);
  expect(await contentsOf(replica)).toEqual(await contentsOf(master));
  expect((await replica.info()).unexpected_error_replies, replica.server.log).toBe('0');
}
