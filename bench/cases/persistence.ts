import { setTimeout as sleep } from 'node:timers/promises';
import { readInfo } from '../../test/support/replies.ts';
import type { Case, Figures, Target } from '../case.ts';
import { benchmark, fill, padded, RANDOM, VALUE } from '../load.ts';
import { longestPauseMsDuring } from './pause.ts';
import { fillStrings } from './strings.ts';

const KEYS = 5_000_000;
const FIELDS = 1_000_000;
const WRITES_PER_BATCH = 50;
const BATCHES_PER_PHASE = 40;
const BATCHES_BEFORE_SAVE = 1000;
const BATCHES_PER_LOOK = 10;
const WITH_DEBUG = ['--enable-debug-command', 'local'];

async function fillBig(target: Target): Promise<void> {
  await target.connection.call('DEBUG', 'POPULATE', target.scaled(KEYS), 'key', VALUE.length);
  await fill(target, FIELDS, (index) => ['HSET', 'hash', `field:${padded(index)}`, VALUE]);
}

async function timed({ connection }: Target, ...command: string[]): Promise<Figures> {
  const startMs = performance.now();
  await connection.call(...command);
  return { durationMs: performance.now() - startMs };
}

/** Overwrites keys, and if a hash is named, as many of its fields. */
async function writeBatch({ connection, scaled }: Target, hash: string | undefined): Promise<void> {
  const any = (count: number): number => Math.floor(Math.random() * scaled(count));
  await Promise.all(
    Array.from({ length: WRITES_PER_BATCH }, (_, i) =>
      hash && i % 2 === 0
        ? connection.call('HSET', hash, `field:${padded(any(FIELDS))}`, VALUE)
        : connection.call('SET', `key:${any(KEYS)}`, VALUE),
    ),
  );
  // Flat out, this thread would take the core that the pinging one needs.
  await sleep(1);
}

/** Writes until the save ends. The big hash is written to, renamed, written to again, and deleted. */
async function writeWhileSaving(target: Target): Promise<number> {
  const { connection } = target;
  const before = Number((await readInfo(connection, 'memory')).used_memory_rss);
  let peak = before;
  await connection.call('BGSAVE');
  for (let batch = 0; ; batch++) {
    const hash = ['hash', 'renamed'][Math.floor(batch / BATCHES_PER_PHASE)];
    if (batch === BATCHES_PER_PHASE) await connection.call('RENAME', 'hash', 'renamed');
    if (batch === 2 * BATCHES_PER_PHASE) await connection.call('UNLINK', 'renamed');
    await writeBatch(target, hash);
    if (batch % BATCHES_PER_LOOK !== 0) continue;
    const info = await readInfo(connection, 'server', 'memory', 'persistence');
    peak = Math.max(peak, Number(info.used_memory_rss));
    // Redis's copies are in its child process.
    const childBytes = info.server_name === 'respite' ? 0 : Number(info.rdb_last_cow_size);
    if (info.rdb_bgsave_in_progress === '0') return (100 * (peak + childBytes - before)) / before;
  }
}

export const persistenceCases: Case[] = [
  ...['everysec', 'always'].map((policy) => ({
    name: `set-${policy}`,
    serverArgs: ['--appendonly', 'yes', '--appendfsync', policy],
    prepare: fillStrings,
    load: benchmark(['SET', `key:${RANDOM}`, VALUE], { requests: 200_000 }),
  })),
  {
    name: 'save',
    serverArgs: WITH_DEBUG,
    async measure(target) {
      await fillBig(target);
      return timed(target, 'SAVE');
    },
  },
  {
    name: 'load',
    serverArgs: WITH_DEBUG,
    async measure(target) {
      await fillBig(target);
      await target.connection.call('SAVE');
      await target.connection.call('FLUSHALL');
      while ((await readInfo(target.connection, 'memory')).lazyfree_pending_objects !== '0') await sleep(20);
      return timed(target, 'DEBUG', 'RELOAD', 'NOSAVE');
    },
  },
  {
    name: 'bgsave',
    serverArgs: WITH_DEBUG,
    async measure(target) {
      await fillBig(target);
      for (let batch = 0; batch < BATCHES_BEFORE_SAVE; batch++) await writeBatch(target, 'hash');
      const figures: Figures = {};
      figures.longestPauseMs = await longestPauseMsDuring(target, async () => {
        figures.addedMemoryPercent = await writeWhileSaving(target);
      });
      return figures;
    },
  },
];
