import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';

test('`npm run simulate` builds the simulator and runs a scenario', () => {
  expect(execSync('npm run simulate -- pipelining 2', { encoding: 'utf8' })).toContain('2 of 2 seeds held');
});
