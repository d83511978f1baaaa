import { expect, test } from 'vitest';
import type { Machine } from '../../../test/simulation/machine.ts';
import { addSentinel } from '../../../test/simulation/sentinel-deployment.ts';
import { simulate } from '../../../test/simulation/simulation.ts';

const CONFIG = ['sentinel monitor one 127.0.0.8 6379 2', 'sentinel monitor two 127.0.0.9 6379 2'];

function greet(sentinel: Machine, hello: string) {
  return sentinel.call('PUBLISH', '__sentinel__:hello', hello);
}

/** Each as its ID, its address, and how many groups share its connection. */
async function peersOf(sentinel: Machine, group: string) {
  const peers = (await sentinel.call('SENTINEL', 'SENTINELS', group)) as string[][];
  return peers.map((fields) =>
    ['name', 'ip', 'link-refcount'].map((name) => fields[fields.indexOf(name) + 1]).join(' '),
  );
}

test('another sentinel counts once, whether it moves or comes back under a new ID', () =>
  simulate(async (simulation) => {
    const sentinel = addSentinel(simulation, 's', CONFIG);
    await greet(sentinel, '127.0.0.2,26379,ann,0,one,127.0.0.8,6379,0');
    await greet(sentinel, '127.0.0.2,26379,ann,0,two,127.0.0.9,6379,0');
    await greet(sentinel, '127.0.0.3,26379,ann,0,one,127.0.0.8,6379,0');
    expect(await peersOf(sentinel, 'two')).toEqual(['ann 127.0.0.3 2']);
    await greet(sentinel, '127.0.0.3,26379,bob,0,one,127.0.0.8,6379,0');
    expect([await peersOf(sentinel, 'one'), await peersOf(sentinel, 'two')]).toEqual([['bob 127.0.0.3 1'], []]);
  }, 1));

test('only a later configuration replaces the master, and a malformed hello changes nothing', () =>
  simulate(async (simulation) => {
    const sentinel = addSentinel(simulation, 's', CONFIG);
    await greet(sentinel, '127.0.0.2,26379,ann,3,one,127.0.0.5,6379,3');
    for (const master of ['127.0.0.6,6379,3', '127.0.0.6,65536,4', 'localhost,6379,4', '127.0.0.6,6379,-4', ''])
      await greet(sentinel, `127.0.0.2,26379,ann,4,one,${master}`);
    expect(await sentinel.call('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', 'one')).toEqual(['127.0.0.5', '6379']);
  }, 1));

test('a host name is looked up again when its server is lost, and shown only if names are announced', () =>
  simulate(async (simulation) => {
    const { names } = simulation.network;
    const [before, after] = ['before', 'after'].map((name) => simulation.add(name, { config: ['appendonly no'] }));
    names.set('localhost', before.host);
    const sentinel = addSentinel(simulation, 's', ['sentinel resolve-hostnames yes']);
    const address = () => sentinel.call('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', 'main');
    expect(await sentinel.call('SENTINEL', 'MONITOR', 'main', 'localhost', 6379, 2)).toBe('OK');
    expect(await address()).toEqual([before.host, '6379']);
    await simulation.sleep(200);
    names.set('localhost', after.host);
    before.crash();
    await simulation.until('it watches the other', 2000, () => after.engine.pubsub.subscribers.size === 1);
    await sentinel.call('SENTINEL', 'CONFIG', 'SET', 'announce-hostnames', 'yes');
    expect(await address()).toEqual(['localhost', '6379']);
  }, 1));
