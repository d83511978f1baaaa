import type { Family, Generator, Words } from '../family.ts';
import { acl } from './acl.ts';
import { arrays } from './arrays.ts';
import { bitmaps } from './bitmaps.ts';
import { blocking } from './blocking.ts';
import { connection } from './connection.ts';
import { geo } from './geo.ts';
import { hashes } from './hashes.ts';
import { hyperloglog } from './hyperloglog.ts';
import { keys } from './keys.ts';
import { lists } from './lists.ts';
import { pubsub } from './pubsub.ts';
import { scripts } from './scripts.ts';
import { server } from './server.ts';
import { sets } from './sets.ts';
import { sort } from './sort.ts';
import { sortedSets } from './sorted-sets.ts';
import { streams } from './streams.ts';
import { strings } from './strings.ts';
import { transactions } from './transactions.ts';

export const FAMILIES: Record<string, Family> = {
  strings,
  keys,
  lists,
  hashes,
  sets,
  sortedSets,
  transactions,
  blocking,
  bitmaps,
  hyperloglog,
  geo,
  streams,
  sort,
  pubsub,
  connection,
  server,
  acl,
  scripts,
  arrays,
};

export const GENERATORS: ReadonlyMap<string, Generator> = new Map(
  Object.values(FAMILIES)
    .flatMap((family) => Object.entries(family))
    .map(([name, entry]) => [name, typeof entry === 'function' ? { args: entry } : entry]),
);

export function generatorFor([name, subcommand]: Words): Generator | undefined {
  return GENERATORS.get(name.toLowerCase()) ?? GENERATORS.get(`${name}|${subcommand}`.toLowerCase());
}
