import { describe, expect, test } from 'vitest';
import { isolate } from './faults.ts';
import { SCENARIOS } from './scenarios/index.ts';
import { type Scenario, simulate } from './simulation.ts';

const config = ['appendonly no', 'save ""'];

describe.each(Object.entries(SCENARIOS))('%s', (_name, { run, testedSeeds }) => {
  test(`holds for ${testedSeeds} seeds`, { timeout: 300_000 }, async () => {
    for (let seed = 1; seed <= testedSeeds; seed++) await simulate(run, seed);
  });

  test('a seed replays exactly, and another goes differently', { timeout: 60_000 }, async () => {
    const trace = await simulate(run, 1);
    expect(await simulate(run, 2)).not.toEqual(trace);
    expect(await simulate(run, 1)).toEqual(trace);
  });
});

test('a failure names its seed', async () => {
  const stuck: Scenario = (simulation) => simulation.until('pigs fly', 100, () => false);
  await expect(simulate(stuck, 42)).rejects.toThrow('Seed 42 failed: After 100 ms it is still not true that pigs fly');
});

test('a one-way partition lets a command run but holds its reply back', () =>
  simulate(async (simulation) => {
    const [server, other] = [simulation.add('server', { config }), simulation.add('other', { config })];
    const client = server.connect(other.host);
    await client.call('PING');
    simulation.network.cut(server.host, other.host);
    const reply = client.call('INCR', 'n');
    expect(await Promise.race([reply, simulation.sleep(1000)])).toBeUndefined();
    expect(await server.call('GET', 'n')).toBe('1');
    simulation.network.heal();
    expect(await reply).toBe(1);
  }, 1));

test('a crash loses memory and keeps files, and peers learn of it only through the network', () =>
  simulate(async (simulation) => {
    const [server, other] = [simulation.add('server', { config }), simulation.add('other', { config })];
    const client = server.connect(other.host);
    await client.call('SET', 'k', 'v');
    await client.call('CONFIG', 'SET', 'maxclients', 77);
    await client.call('CONFIG', 'REWRITE');
    const heal = isolate(simulation, [server]);
    server.crash();
    await simulation.sleep(1000);
    expect(client.isOpen).toBe(true);
    heal();
    expect(await client.call('PING')).toEqual(new Error('Connection closed by peer'));
    expect(await server.connect(other.host).call('PING')).toEqual(new Error('Connection refused'));
    server.start();
    expect(await server.call('GET', 'k')).toBeNull();
    expect(await server.call('CONFIG', 'GET', 'maxclients')).toEqual(['maxclients', '77']);
  }, 1));
