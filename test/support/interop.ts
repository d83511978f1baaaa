import { spawnSync } from 'node:child_process';
import { describe, test } from 'vitest';
import { REDIS } from './server-process.ts';

/** Declares tests that need real Redis and its tools. Without them they are skipped, or under CI fail. */
export function describeWithRedis(name: string, body: () => void): void {
  const missing = [REDIS[0], 'redis-cli'].find((program) => spawnSync(program, ['--version']).status !== 0);
  if (!missing) describe(name, body);
  else if (!process.env.CI) describe.skip(`${name} (needs ${missing})`, body);
  else {
    test(name, () => {
      throw new Error(`CI must have ${missing} installed`);
    });
  }
}
