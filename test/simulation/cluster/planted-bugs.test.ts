import { afterEach, expect, test, vi } from 'vitest';
import { SlotClaims } from '../../../src/cluster/bus/slot-claims.ts';
import { Voting } from '../../../src/cluster/bus/voting.ts';
import { clusterBus } from '../scenarios/cluster-bus.ts';
import { simulate } from '../simulation.ts';

async function runSeeds() {
  for (let seed = 1; seed <= 40; seed++) await simulate(clusterBus, seed);
}

afterEach(() => void vi.restoreAllMocks());

test('the simulation catches masters that vote twice in an epoch', { timeout: 60_000 }, async () => {
  vi.spyOn(Voting.prototype, 'objectionTo').mockReturnValue(undefined);
  await expect(runSeeds()).rejects.toThrow(/both own slots of .* in epoch/);
});

test('the simulation catches an importer that does not raise its epoch', { timeout: 60_000 }, async () => {
  vi.spyOn(SlotClaims.prototype, 'bumpEpoch').mockReturnValue(false);
  await expect(runSeeds()).rejects.toThrow(/all nodes agree|both own slots/);
});
