import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import type { Timer } from '../../src/engine/host.ts';
import { Persistence } from '../../src/persistence/feature.ts';
import { splitWords } from '../../src/protocol/words.ts';
import { assembleEngine, createConfig } from '../../src/server/assemble.ts';
import { createFeatures } from '../../src/server/features.ts';
import { recycledPages } from '../simulation/recycled-pages.ts';
import { checkWriteGate } from './gate-check.ts';
import { ManualTime } from './manual-time.ts';
import { SimulatedDisk } from './simulated-disk.ts';
import { TestClient, type TestCommand } from './test-client.ts';

export const DUMP = '/data/dump.rdb';
export const AOF_DIRECTORY = '/data/appendonlydir';
export const MANIFEST = `${AOF_DIRECTORY}/appendonly.aof.manifest`;
export const FIRST_INCREMENT = `${AOF_DIRECTORY}/appendonly.aof.1.incr.aof`;

/** A server on manual time whose files are in /data on a simulated disk. It has yet to `start`. */
export function diskServer(lines: string[] = [], disk = new SimulatedDisk()) {
  const time = new ManualTime();
  const log: string[] = [];
  const features = createFeatures(undefined, disk);
  const config = createConfig(features);
  for (const line of ['dir /data', 'enable-debug-command yes', ...lines]) config.load(splitWords(line) as string[]);
  let taskCount = 0;
  const timer: Timer = {
    ...time.timer,
    soon(task) {
      taskCount++;
      time.timer.soon(task);
    },
  };
  const engine = assembleEngine(features, {
    config,
    clock: time.clock,
    timer,
    log: (_level, message) => void log.push(message),
    seed: [1, 2, 3, 4, 5],
    pages: recycledPages,
  });
  const gateFaults = checkWriteGate(engine);
  onTestFinished(() => {
    engine.close();
    expect(gateFaults, 'handlers that went around the write gate').toEqual([]);
  });
  const client = new TestClient(engine, time);

  /** Lets the disk and the loop do all they can without time passing. */
  const settle = async () => {
    for (let seen = -1; seen !== taskCount; ) {
      time.settle();
      seen = taskCount;
      await setImmediate();
    }
  };
  const call = async (...command: TestCommand) => {
    client.send(...command);
    await settle();
    return client.read()[0];
  };

  return {
    engine,
    persistence: features.find((feature) => feature instanceof Persistence) as Persistence,
    disk,
    time,
    log,
    client,
    settle,
    call,
    run: client.run,
    connect: () => new TestClient(engine, time),
    info: (name: string) => engine.info.field('Persistence', name),
    async start() {
      await Promise.all([engine.lifecycle.startUp(), settle()]);
    },
    async advance(ms: number) {
      for (let left = ms; left > 0; left -= 100) {
        time.advance(Math.min(left, 100));
        await settle();
      }
    },
  };
}

export async function startedServer(lines?: string[], disk?: SimulatedDisk) {
  const server = diskServer(lines, disk);
  await server.start();
  return server;
}
