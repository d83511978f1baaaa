import { describe, expect, test } from 'vitest';
import { Random } from '../src/structures/random.ts';
import { follow, type Node, start, untilCaughtUp } from './support/replication-nodes.ts';
import { RESPITE } from './support/server-process.ts';

// REDIS_8_SERVER  a redis-server of 8.6 or later
const { REDIS_8_SERVER } = process.env;

const SETS = { floats: 'NOQUANT', bytes: 'Q8', bits: 'BIN', reduced: 'NOQUANT' };
const DIMENSIONS = 70;

async function write({ call }: Node, random: Random): Promise<void> {
  const commands = Object.entries(SETS).flatMap(([key, quantization]) =>
    Array.from({ length: 700 }, () => {
      const name = `e${random.below(600)}`;
      const values = Array.from({ length: DIMENSIONS }, () => random.below(201) - 100);
      const reduce = key === 'reduced' ? ['REDUCE', 9] : [];
      const add = ['VADD', key, ...reduce, 'VALUES', DIMENSIONS, ...values, name, quantization, 'M', 6];
      const remove = ['VREM', key, name];
      const others = [[remove, [...add, 'SETATTR', '{"n":1}']], [['VSETATTR', key, name, '']], [remove]];
      // Redis 8.6 does not propagate a VADD of an element that exists.
      return others[random.below(6)] ?? [remove, add];
    }),
  );
  await Promise.all(commands.flat().map((command) => call(...command)));
}

/** Vectors are compared to four digits, since the two makes add floats in different orders. */
async function expectSameElements(one: Node, other: Node): Promise<void> {
  for (const key of Object.keys(SETS)) {
    const names = (await one.call('VRANGE', key, '-', '+')) as string[];
    const ask = (node: Node, command: string) => Promise.all(names.map((name) => node.call(command, key, name)));
    expect(names.length).toBeGreaterThan(256);
    expect(await other.call('VRANGE', key, '-', '+')).toEqual(names);
    expect(await ask(other, 'VGETATTR')).toEqual(await ask(one, 'VGETATTR'));
    const [mine, theirs] = [(await ask(one, 'VEMB')).flat(), (await ask(other, 'VEMB')).flat()];
    // With Q8, a component that lies halfway may go to either side.
    const tolerance = key === 'bytes' ? 0.8 : 0.001;
    expect(Math.max(...mine.map((x, i) => Math.abs(Number(x) - Number(theirs[i]))))).toBeLessThan(tolerance);
    for (const node of [one, other]) {
      const nearest = await Promise.all(names.map((name) => node.call('VSIM', key, 'ELE', name, 'COUNT', 1)));
      expect(nearest.flat().filter((name, i) => name === names[i]).length / names.length).toBeGreaterThan(0.99);
    }
  }
}

async function linksOf({ call }: Node, name: string): Promise<string[][]> {
  return ((await call('VLINKS', 'bytes', name)) as string[][]).map((layer) => layer.sort());
}

describe.skipIf(!REDIS_8_SERVER)('with Redis 8 (needs REDIS_8_SERVER)', () => {
  test.each([
    ['respite follows', [REDIS_8_SERVER as string], RESPITE],
    ['respite leads', RESPITE, [REDIS_8_SERVER as string]],
  ])(
    'vector sets keep their graphs through a full sync, and then their elements: %s',
    async (_, first, second) => {
      const random = new Random(1, 2, 3);
      const [master, replica] = await Promise.all([start(first), start(second)]);
      await write(master, random);
      await follow(replica, master);
      await untilCaughtUp(master, replica);
      await expectSameElements(master, replica);
      for (const name of (await master.call('VRANGE', 'bytes', '-', '+', 50)) as string[])
        expect(await linksOf(replica, name)).toEqual(await linksOf(master, name));
      await write(master, random);
      await untilCaughtUp(master, replica);
      await expectSameElements(master, replica);
    },
    60_000,
  );
});
