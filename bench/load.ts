import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { CommandPart } from '../src/protocol/encode-command.ts';
import type { Load, Target } from './case.ts';

export const VALUE = 'v'.repeat(64);
/** redis-benchmark replaces this, wherever it stands in an argument, with a random number of twelve digits. */
export const RANDOM = '__rand_int__';

export interface LoadShape {
  requests: number;
  connections?: number;
  pipeline?: number;
  /** How many different numbers RANDOM stands for. */
  keyspace?: number;
}

type Words = readonly (string | number)[];

const FILL_BATCH = 500;
const KEYS_PER_MSET = 100;

/** What redis-benchmark prints for a command, which more flags may precede. An error reply fails it. */
export async function runBenchmark({ server, scaled }: Target, command: Words, shape: LoadShape): Promise<string> {
  const { requests, connections = 50, pipeline = 1, keyspace = 1_000_000 } = shape;
  const flags = {
    h: '127.0.0.1',
    p: server.port,
    n: scaled(requests),
    c: connections,
    P: pipeline,
    r: scaled(keyspace),
  };
  const args = [...Object.entries(flags).flatMap(([flag, value]) => [`-${flag}`, value]), ...command];
  return (await promisify(execFile)('redis-benchmark', args.map(String))).stdout;
}

/** A round of one command, sent by redis-benchmark. */
export function benchmark(command: Words, shape: LoadShape): (target: Target) => Promise<Load> {
  return async (target) => {
    const [names, values] = (await runBenchmark(target, ['--csv', ...command], shape))
      .trim()
      .split('\n')
      .map((line) => line.slice(1, -1).split('","'));
    const column = (name: string): number => Number(values[names.indexOf(name)]);
    return { operations: target.scaled(shape.requests), opsPerSecond: column('rps'), p99Ms: column('p99_latency_ms') };
  };
}

/** Sends `count` commands, scaled, in pipelined batches. */
export async function fill(target: Target, count: number, commandAt: (index: number) => CommandPart[]): Promise<void> {
  const total = target.scaled(count);
  for (let start = 0; start < total; start += FILL_BATCH) {
    const length = Math.min(FILL_BATCH, total - start);
    await Promise.all(Array.from({ length }, (_, offset) => target.connection.call(...commandAt(start + offset))));
  }
}

/** Gives a value to each of the keys that `key:RANDOM` stands for. */
export function fillKeys(target: Target, count: number): Promise<void> {
  return fill(target, count / KEYS_PER_MSET, (index) => {
    const command = ['MSET'];
    for (let at = 0; at < KEYS_PER_MSET; at++) {
      const id = padded(index * KEYS_PER_MSET + at);
      command.push(`key:${id}`, valueAround(id));
    }
    return command;
  });
}

/** A value as long as VALUE, with a number of twelve digits at each end. */
export function valueAround(id: string): string {
  return id + VALUE.slice(2 * id.length) + id;
}

/** A number as RANDOM spells it. */
export function padded(index: number): string {
  return String(index).padStart(RANDOM.length, '0');
}

/** Numbers of up to nine digits, in no order, as IDs and scores are. */
export function scattered(index: number): number {
  return (index * 387_420_489) % 1_000_000_007;
}
