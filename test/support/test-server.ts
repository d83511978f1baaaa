import { expect, onTestFinished } from 'vitest';
import { EffectLog } from '../../src/engine/effects/effect-log.ts';
import { TO_AOF } from '../../src/engine/effects/effects.ts';
import type { Engine, Feature } from '../../src/engine/engine.ts';
import type { Dialer, HeapGauge, Transport } from '../../src/engine/host.ts';
import { hasTrueSizes } from '../../src/keyspace/size-check.ts';
import { systemHeap } from '../../src/platform/system-heap.ts';
import { systemServices } from '../../src/platform/system-services.ts';
import { ReplyParser } from '../../src/protocol/reply-parser.ts';
import { splitWords } from '../../src/protocol/words.ts';
import { assembleEngine, createConfig } from '../../src/server/assemble.ts';
import { ConfigLoader } from '../../src/server/config-loader.ts';
import { createFeatures } from '../../src/server/features.ts';
import type { PageSource } from '../../src/structures/arena/pages.ts';
import { dataFingerprint } from './fingerprint.ts';
import { checkWriteGate } from './gate-check.ts';
import { ManualTime } from './manual-time.ts';
import { plain } from './replies.ts';
import { TestClient } from './test-client.ts';

export interface TestServerOptions {
  /** Lines of a config file. */
  config?: string[];
  features?: Feature[];
  pages?: PageSource;
  /** A small one makes the heap budget refuse early. By default the real heap is measured. */
  heapGauge?: HeapGauge;
  /** The path of a config file, which is read before `config`. */
  configFile?: string;
  /** Stands in for the network, for commands that connect to other servers. */
  dialer?: Dialer;
  /** Turn off for a test that changes data without effects, as DEBUG POPULATE does. */
  replays?: boolean;
}

/**
 * A whole server in this process, on manual time. When the test ends, its effects are replayed into
 * a second server whose data must come out the same, and flushing it must leave the arena empty.
 * The test also fails if a handler went around the write gate.
 */
export function testServer(options: TestServerOptions = {}) {
  const time = new ManualTime();
  const log: string[] = [];
  const engine = createEngine(options, time, log, 1);
  const gateFaults = checkWriteGate(engine);
  const effectLog = new EffectLog(TO_AOF);
  engine.effects.attach(effectLog);
  const client = new TestClient(engine, time);
  let effectsRead = 0;

  onTestFinished(({ task }) => {
    if (task.result?.state === 'fail') return;
    expect(log.filter((line) => line.startsWith('Internal error'))).toEqual([]);
    expect(gateFaults, 'handlers that went around the write gate').toEqual([]);
    expect(hasTrueSizes(engine.keyspace), 'INFO keysizes agrees with a count of the keys').toBe(true);
    if (options.replays !== false) expectSameAfterReplay(engine, effectLog, options);
    engine.keyspace.flush();
    while (engine.keyspace.gate.reclaimer.step());
    expect(engine.keyspace.gate.store.arena.usedBytes, 'bytes left in the arena').toBe(0);
  });

  return {
    engine,
    time,
    log,
    gateFaults,
    client,
    run: client.run,
    raw: client.raw,
    connect: (peer?: Partial<Transport>) => new TestClient(engine, time, peer),
    /** The effects since the last call, each as one line, without the SELECTs. */
    effects(): string[] {
      const parser = new ReplyParser();
      parser.push(effectLog.buffer.contents().toBuffer().subarray(effectsRead));
      effectsRead = effectLog.buffer.length;
      const lines: string[] = [];
      for (let effect = parser.next(); effect; effect = parser.next())
        lines.push((plain(effect) as string[]).join(' '));
      return lines.filter((line) => !line.startsWith('SELECT '));
    },
  };
}

function createEngine(options: TestServerOptions, time: ManualTime, log: string[], seed: number): Engine {
  const services = systemServices();
  const features = [
    ...createFeatures({ ...services, dialer: options.dialer ?? services.dialer }),
    ...(options.features ?? []),
  ];
  const config = createConfig(features);
  config.load(['enable-debug-command', 'yes']);
  config.file = options.configFile;
  if (config.file) new ConfigLoader(config).loadFile(config.file);
  for (const line of options.config ?? []) config.load(splitWords(line) as string[]);
  const { clock, timer } = time;
  return assembleEngine(features, {
    config,
    clock,
    timer,
    log: (_level, message) => void log.push(message),
    seed: [seed, 2, 3, 4, seed],
    pages: options.pages,
    heapGauge: options.heapGauge ?? systemHeap,
  });
}

/** The replica has another seed and a later clock, so an effect that depends on either shows. */
function expectSameAfterReplay(
  master: Engine,
  effectLog: EffectLog,
  { config = [], features }: TestServerOptions,
): void {
  const time = new ManualTime();
  time.jump(master.clock.nowMs() - time.clock.nowMs() + 86_400_000);
  const replica = createEngine(
    { config: config.filter((line) => line.startsWith('databases')), features },
    time,
    [],
    2,
  );
  replica.keyspace.gate.expiryRules.push(() => 'ignore');
  const link = new TestClient(replica, time);
  link.connection.client.kind = 'master';
  link.write(effectLog.buffer.contents().toBuffer());
  expect(
    link.read().filter((reply) => reply instanceof Error),
    'errors in the replay',
  ).toEqual([]);
  expect(dataFingerprint(replica), 'data after replaying the effects').toEqual(dataFingerprint(master));
}

/** One field of INFO, as text. */
export function infoField(run: TestClient['run'], name: string): string | undefined {
  return new RegExp(`^${name}:(.*)$`, 'm').exec(String(run('INFO everything')))?.[1];
}
