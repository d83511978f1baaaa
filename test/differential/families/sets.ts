import type { Client } from '../client.ts';
import type { Argument, Draw } from '../draw.ts';
import type { Family, Generate, Generator, Words } from '../family.ts';
import { sampleOf, scanArguments, scanToEnd } from '../probes.ts';
import { group, note, type Shape, unordered } from '../shape.ts';

const key = (d: Draw): string => d.key('set');
const combine: Generator = { args: (d) => d.keys('set'), view: unordered };
const store: Generate = (d) => [key(d), d.keys('set')];

/** Half the keys get only integers, and so can stay intsets. */
function keyAndMembers(d: Draw): Argument[] {
  const name = key(d);
  return [name, /[01]$/.test(name) ? d.some(5, () => d.integer()) : d.texts(5)];
}

/** Each server pops its own choice. What was popped and what is left must add up, and then the set is made the same again. */
async function popAndRealign(client: Client, words: Words): Promise<Shape> {
  const reply = await client.send(...words);
  const popped = reply.type === 'bulk' ? [reply] : reply.items;
  if (popped.length === 0) return reply;
  const left = await client.send('SMEMBERS', words[1]);
  const before = unordered(group([...popped, ...left.items]));
  await client.send('DEL', words[1]);
  if (left.items.length > 0)
    await client.send('SADD', words[1], ...before.items.slice(popped.length).map(({ text }) => text));
  return group([note(`${popped.length} popped`, reply.type), before]);
}

export const sets: Family = {
  sadd: { weight: 5, args: keyAndMembers },
  srem: { weight: 2, args: keyAndMembers },
  smismember: keyAndMembers,
  sismember: (d) => [key(d), d.text()],
  smove: (d) => [key(d), key(d), d.text()],
  scard: (d) => [key(d)],
  smembers: { args: (d) => [key(d)], view: unordered },
  sinter: combine,
  sunion: combine,
  sdiff: combine,
  sinterstore: store,
  sunionstore: store,
  sdiffstore: store,
  sintercard: (d) => [d.counted(3, () => key(d)), d.maybe('LIMIT', d.count())],
  spop: { args: (d) => [key(d), d.maybe(d.count())], probe: popAndRealign },
  srandmember: { args: (d) => [key(d), d.maybe(d.index())], probe: sampleOf((words) => ['SMEMBERS', words[1]]) },
  sscan: { args: (d) => [key(d), scanArguments(d)], probe: scanToEnd(2, 1) },
};
