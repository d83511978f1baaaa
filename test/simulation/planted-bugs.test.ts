import { afterEach, expect, test, vi } from 'vitest';
import { Storage } from '../../src/persistence/storage.ts';
import { History } from '../../src/replication/history.ts';
import { Upstream } from '../../src/replication/replica/upstream.ts';
import { Ballot } from '../../src/sentinel/failover/ballot.ts';
import { DataNode } from '../../src/sentinel/monitoring/data-node.ts';
import { Group } from '../../src/sentinel/monitoring/group.ts';
import { mixedVersions } from './scenarios/mixed-versions.ts';
import { promotion } from './scenarios/promotion.ts';
import { replication } from './scenarios/replication.ts';
import { sentinel } from './scenarios/sentinel.ts';
import { SimulationFailure, simulate } from './simulation.ts';

const MAX_SEEDS = 500;

afterEach(() => void vi.restoreAllMocks());

async function firstFailure(scenario = sentinel): Promise<SimulationFailure> {
  for (let seed = 1; seed <= MAX_SEEDS; seed++) {
    const outcome = await simulate(scenario, seed).catch((error) => error);
    if (outcome instanceof SimulationFailure) return outcome;
  }
  throw new Error(`${MAX_SEEDS} seeds did not find the bug`);
}

test('the simulator catches a sentinel that votes twice in an epoch, and replays it', async () => {
  vi.spyOn(Ballot.prototype, 'isOpenIn').mockImplementation(function (this: Ballot, epoch) {
    return epoch >= this.epoch;
  });
  const { message, seed, trace } = await firstFailure();
  expect(message).toMatch(/voted twice in epoch/);
  await expect(simulate(sentinel, seed)).rejects.toMatchObject({ message, trace });
});

test('it catches an election that needs no majority', async () => {
  vi.spyOn(Group.prototype, 'majority', 'get').mockReturnValue(1);
  expect((await firstFailure()).message).toMatch(/epoch \d+ has two leaders/);
});

test('it catches sentinels that leave the old master a master', async () => {
  const { replicate } = DataNode.prototype;
  vi.spyOn(DataNode.prototype, 'replicate').mockImplementation(function (this: DataNode, master) {
    if (this.report.role === 'slave') replicate.call(this, master);
  });
  expect((await firstFailure()).message).toMatch(/not true that all agree on one master/);
});

test('it catches a promoted replica that lets the old master resume past their shared history', async () => {
  const { branch } = History.prototype;
  vi.spyOn(History.prototype, 'branch').mockImplementation(function (this: History, id) {
    branch.call(this, id);
    this.previousIdLimit = Number.POSITIVE_INFINITY;
  });
  expect((await firstFailure(replication)).message).toMatch(
    /differs from another|other data|propagated command failed/,
  );
});

test('it catches a promoted replica that acknowledges writes while its AOF has no base', async () => {
  vi.spyOn(Storage.prototype, 'startOver').mockImplementation(function (this: Storage) {
    this.aof.policy.fsync = 'everysec';
    this.rewriter.startAof();
  });
  expect((await firstFailure(promotion)).message).toMatch(/promoted replica has lost/);
});

test('it catches a replica that acknowledges a command which it does not know', async () => {
  vi.spyOn(Upstream.prototype, 'diverge').mockReturnValue();
  expect((await firstFailure(mixedVersions)).message).toMatch(/WAIT says|claims its master's offset/);
});
