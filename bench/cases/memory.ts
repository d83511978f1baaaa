import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandPart } from '../../src/protocol/encode-command.ts';
import type { SingleCase, Target } from '../case.ts';
import { fill, padded, scattered, VALUE, valueAround } from '../load.ts';
import { residentMb } from '../usage.ts';
import { fillStrings } from './strings.ts';

/** Time for a server to finish a table resize and give back its buffers. */
const SETTLE_MS = 2000;

/** Reports how much resident memory the data adds to an idle server's. */
export function memoryCase(name: string, load: (target: Target) => Promise<void>): SingleCase {
  return {
    name,
    async measure(target) {
      await sleep(SETTLE_MS);
      const idleMb = residentMb(target);
      await load(target);
      await sleep(SETTLE_MS);
      return { residentMb: residentMb(target) - idleMb };
    },
  };
}

interface Contents {
  command: string;
  keys: number;
  elementsPerKey: number;
  /** The arguments that add one element, given its index among all and within its key. */
  element(index: number, place: number): CommandPart[];
}

/** Adds the elements of one key after another, at most `perCommand` at a time. */
function collectionCase(name: string, contents: Contents, perCommand = 10): SingleCase {
  const { command, keys, elementsPerKey, element } = contents;
  return memoryCase(name, (target) =>
    fill(target, (keys * elementsPerKey) / perCommand, (commandIndex) => {
      const first = commandIndex * perCommand;
      const indexes = Array.from({ length: perCommand }, (_, offset) => first + offset);
      const key = `key:${padded(Math.floor(first / elementsPerKey))}`;
      return [command, key, ...indexes.flatMap((index) => element(index, index % elementsPerKey))];
    }),
  );
}

/**
 * A case with many keys of ten elements, and one with a single key. Each takes about 100 MB or more in Redis, since
 * the compiler keeps about 10 MB once the server has run anything at all.
 */
function smallAndLarge(
  name: string,
  kind: Pick<Contents, 'command' | 'element'>,
  sizes: { smallKeys: number; largeElements: number },
  perCommand?: number,
): SingleCase[] {
  return [
    collectionCase(`${name}-small`, { ...kind, keys: sizes.smallKeys, elementsPerKey: 10 }, perCommand),
    collectionCase(`${name}-large`, { ...kind, keys: 1, elementsPerKey: sizes.largeElements }, perCommand),
  ];
}

export const memoryCases: SingleCase[] = [
  memoryCase('memory-strings-small', fillStrings),
  memoryCase('memory-strings-integers', (target) =>
    fill(target, 1_500_000, (index) => ['SET', `key:${padded(index)}`, scattered(index)]),
  ),
  memoryCase('memory-strings-large', (target) =>
    fill(target, 20_000, (index) => ['SET', `key:${padded(index)}`, VALUE.repeat(16 + (index % 128))]),
  ),
  ...smallAndLarge(
    'memory-lists',
    { command: 'RPUSH', element: (index) => [`item:${padded(index)}`] },
    { smallKeys: 600_000, largeElements: 5_000_000 },
  ),
  ...smallAndLarge(
    'memory-sets',
    { command: 'SADD', element: (index) => [`member:${padded(index)}`] },
    { smallKeys: 600_000, largeElements: 1_500_000 },
  ),
  ...smallAndLarge(
    'memory-integer-sets',
    { command: 'SADD', element: (index) => [scattered(index)] },
    { smallKeys: 700_000, largeElements: 2_000_000 },
  ),
  ...smallAndLarge(
    'memory-hashes',
    { command: 'HSET', element: (index, place) => [`field:${place}`, `value:${padded(index)}`] },
    { smallKeys: 500_000, largeElements: 1_200_000 },
  ),
  collectionCase('memory-hashes-64', {
    command: 'HSET',
    keys: 100_000,
    elementsPerKey: 10,
    element: (index, place) => [`field:${place}`, valueAround(padded(index))],
  }),
  ...smallAndLarge(
    'memory-sorted-sets',
    { command: 'ZADD', element: (index) => [scattered(index), `member:${padded(index)}`] },
    { smallKeys: 500_000, largeElements: 1_000_000 },
  ),
  ...smallAndLarge(
    'memory-streams',
    { command: 'XADD', element: (index) => ['*', 'user', scattered(index), 'event', 'view', 'page', VALUE] },
    { smallKeys: 25_000, largeElements: 1_000_000 },
    1,
  ),
];
