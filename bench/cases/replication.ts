import { setTimeout as sleep } from 'node:timers/promises';
import { readInfo } from '../../test/support/replies.ts';
import type { Case, Target } from '../case.ts';
import { benchmark, RANDOM, VALUE } from '../load.ts';
import { fillStrings } from './strings.ts';

const MASTER_ARGS = ['--repl-diskless-sync-delay', '0', '--enable-debug-command', 'local'];
const SET = ['SET', `key:${RANDOM}`, VALUE];
const SYNC_TIMEOUT_MS = 300_000;

/** Gives the server a replica of its own kind, and returns how long the full sync took. */
async function addReplica({ server, startPeer }: Target): Promise<number> {
  const replica = await (await startPeer([])).connect();
  const startMs = performance.now();
  await replica.call('REPLICAOF', '127.0.0.1', server.port);
  while ((await readInfo(replica, 'replication')).master_link_status !== 'up') {
    if (performance.now() - startMs > SYNC_TIMEOUT_MS) throw new Error('The replica never finished its sync');
    await sleep(20);
  }
  return performance.now() - startMs;
}

async function addTwoReplicas(target: Target): Promise<void> {
  await fillStrings(target);
  await addReplica(target);
  await addReplica(target);
}

/** The CPU and memory figures are the master's alone. */
export const replicationCases: Case[] = [
  {
    name: 'set-replicas',
    serverArgs: MASTER_ARGS,
    prepare: addTwoReplicas,
    load: benchmark(SET, { requests: 200_000 }),
  },
  {
    name: 'set-p16-replicas',
    serverArgs: MASTER_ARGS,
    prepare: addTwoReplicas,
    load: benchmark(SET, { requests: 1_000_000, pipeline: 16 }),
  },
  {
    name: 'full-sync',
    serverArgs: MASTER_ARGS,
    async measure(target) {
      await target.connection.call('DEBUG', 'POPULATE', target.scaled(5_000_000), 'key', VALUE.length);
      return { durationMs: await addReplica(target) };
    },
  },
];
