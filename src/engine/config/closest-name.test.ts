import { expect, test } from 'vitest';
import { closestName } from './closest-name.ts';

const NAMES = ['port', 'dir', 'hz', 'maxmemory', 'maxmemory-policy', 'maxclients', 'requirepass'];

test.each([
  ['prot', 'port'],
  ['maxmemroy', 'maxmemory'],
  ['MAX_MEMORY_POLICY', 'maxmemory-policy'],
  ['requirepas', 'requirepass'],
  ['maxclient', 'maxclients'],
  ['xy', undefined],
  ['colour', undefined],
  ['', undefined],
])('%j is taken for %j', (given, meant) => {
  expect(closestName(given, NAMES)).toBe(meant);
});
