import { expect, test, vi } from 'vitest';
import type { Machine } from '../../../test/simulation/machine.ts';
import { addSentinel } from '../../../test/simulation/sentinel-deployment.ts';
import { simulate } from '../../../test/simulation/simulation.ts';

const CONFIG = ['sentinel monitor main 127.0.0.9 6379 2'];

function requestVote(sentinel: Machine, epoch: number, candidate: string) {
  return sentinel.call('SENTINEL', 'IS-MASTER-DOWN-BY-ADDR', '127.0.0.9', 6379, epoch, candidate);
}

test('the first to ask gets the vote of an epoch, and a crash does not free it', () =>
  simulate(async (simulation) => {
    const sentinel = addSentinel(simulation, 's', CONFIG);
    expect(await requestVote(sentinel, 5, 'ann')).toEqual([0, 'ann', 5]);
    expect(await requestVote(sentinel, 5, 'bob')).toEqual([0, 'ann', 5]);
    sentinel.crash();
    sentinel.start();
    await simulation.sleep(10);
    expect(await requestVote(sentinel, 5, 'bob')).toEqual([0, '*', 5]);
    expect(await requestVote(sentinel, 6, 'bob')).toEqual([0, 'bob', 6]);
  }, 1));

test('a vote that cannot be saved is not given', () =>
  simulate(async (simulation) => {
    const sentinel = addSentinel(simulation, 's', CONFIG);
    await simulation.sleep(10);
    vi.spyOn(sentinel.files, 'set').mockImplementationOnce(() => {
      throw new Error('No space left on device');
    });
    expect(await requestVote(sentinel, 5, 'ann')).toEqual([0, '*', 0]);
    expect(await requestVote(sentinel, 5, 'bob')).toEqual([0, 'bob', 5]);
  }, 1));
