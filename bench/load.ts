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

const FILL_BATCH = 500;

/** A round of one command, sent by redis-benchmark. An error reply fails it. */
export function benchmark(command: readonly (string | number)[], shape: LoadShape): (target: Target) => Promise<Load> {
  return async ({ server, scaled }) => {
    const { requests, connections = 50, pipeline = 1, keyspace = 1_000_000 } = shape;
    const operations = scaled(requests);
    const flags = { h: '127.0.0.1', p: server.port, n: operations, c: connections, P: pipeline, r: scaled(keyspace) };
    const args = [...Object.entries(flags).flatMap(([flag, value]) => [`-${flag}`, value]), '--csv', ...command];
    const { stdout } = await promisify(execFile)('redis-benchmark', args.map(String));
    const [names, values] = stdout
      .trim()
      .split('\n')
      .map((line) => line.slice(1, -1).split('","'));
    const column = (name: string): number => Number(values[names.indexOf(name)]);
    return { operations, opsPerSecond: column('rps'), p99Ms: column('p99_latency_ms') };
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

/** A number as RANDOM spells it. */
export function padded(index: number): string {
  return String(index).padStart(RANDOM.length, '0');
}
