import { expect, test } from 'vitest';
import { SLOT_COUNT, slotsIn } from '../../protocol/slots.ts';
import { planCluster } from './plan.ts';

test('six nodes give the usual three shares, each with a replica', () => {
  expect(planCluster([...'aaaaaa'], 1)).toEqual([
    ...[{ slots: [0, 5460] }, { slots: [5461, 10_922] }, { slots: [10_923, 16_383] }],
    ...[{ master: 0 }, { master: 1 }, { master: 2 }],
  ]);
});

test.each([1, 2, 5, 7, 100, 1000])('%i masters share every slot once, evenly', (count) => {
  const ranges = planCluster(Array(count).fill('a'), 0).map(({ slots }) => slots);
  const sizes = ranges.map(([first, last]) => last - first + 1);
  expect(slotsIn(ranges)).toEqual([...Array(SLOT_COUNT).keys()]);
  expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
});

test.each([
  ['aabbcc', 1],
  ['abcabc', 1],
  ['aaabbb', 1],
  ['aaabbbccc', 2],
  ['aaabbbcccddd', 2],
])('on the hosts %s no shard has two nodes on one', (hosts, replicas) => {
  const placements = planCluster([...hosts], replicas).map(({ master }, node) => `${master ?? node} ${hosts[node]}`);
  expect(new Set(placements).size).toBe(hosts.length);
});

test('a node that is left over becomes a replica, and too few are refused', () => {
  expect(planCluster([...'aaaaaaa'], 1).filter((role) => 'master' in role)).toHaveLength(4);
  expect(() => planCluster([...'aa'], 2)).toThrow('A master and its replicas take 3 nodes, and 2 were given');
});
