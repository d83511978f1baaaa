import { spawnSync } from 'node:child_process';
import { describe, test } from 'vitest';
import { REDIS } from './server-process.ts';

/** Declares tests that need other programs. If one is `missing` they are skipped, or under CI fail. */
export function describeWith(name: string, missing: string | undefined, body: () => void): void {
  if (!missing) describe(name, body);
  else if (!process.env.CI) describe.skip(`${name} (needs ${missing})`, body);
  else {
    test(name, () => {
      throw new Error(`CI must have ${missing} installed`);
    });
  }
}

/** The first of these programs that is not installed. */
export function firstMissing(...programs: string[]): string | undefined {
  return programs.find((program) => spawnSync(program, ['--version']).status !== 0);
}

/** Declares tests that need real Redis and its tools. */
export function describeWithRedis(name: string, body: () => void): void {
  describeWith(name, firstMissing(REDIS[0], 'redis-cli'), body);
}
