import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { describeWithChromium } from '../support/browser.ts';
import { describeWith, describeWithRedis, firstMissing } from '../support/interop.ts';
import { REDIS } from '../support/server-process.ts';
import { enter, openKey, openPage, press, sees, submit } from './page.ts';
import { embeddedRespite, redisCluster, redisWithTls, type Target } from './targets.ts';

const bytes = (latin1: string) => Buffer.from(latin1, 'latin1');

describeWithChromium('every screen', (newProfile) => {
  describe('on an embedded respite without a socket', () => testScreens(embeddedRespite));
  describeWith('on Redis with a password and TLS', firstMissing(REDIS[0]), () => testScreens(redisWithTls));
  describeWithRedis('on a Redis cluster with a password', () => testScreens(redisCluster));

  function testScreens(start: () => Promise<Target>) {
    let target: Target;
    const call = (...command) => target.call(...command);
    const open = async (hash: string) => openPage(await newProfile(), target.url, hash);
    beforeAll(async () => {
      target = await start();
    });
    beforeEach(async () => void (await target.callAll('FLUSHALL')));
    afterAll(() => target?.stop());

    test('Keys lists by prefix, and an edit keeps binary data and the TTL, and notices a change', async () => {
      const page = await open('keys');
      await sees(page.getByRole('main'), 'This database is empty');
      const name = 'blob:\xff<img src=x>';
      for (const n of [1, 2, 3]) await call('HSET', `user:${n}`, 'name', 'Ada');
      await call('SET', bytes(name), bytes('a\x00\xfe\r\n<b>'), 'EX', 5000);
      const expiry = await call('PEXPIRETIME', bytes(name));
      await sees(
        page.getByRole('tree'),
        /user: 3 keys hash 1 listpack \d+ B .* string blob:\\xff<img src=x> 1h 23m embstr/,
      );

      await page.getByRole('treeitem', { name: 'blob' }).click();
      await press(page, 'Edit');
      const field = page.getByRole('textbox', { name: 'Value' });
      expect(await field.inputValue()).toBe('a\\x00\\xfe\\r\\n<b>');
      await submit(page, 'Save', { Value: `${await field.inputValue()}é` });
      expect(await call('GET', bytes(name))).toBe('a\x00\xfe\r\n<b>\xc3\xa9');
      expect(await page.locator('main img, main b').count()).toBe(0);

      await sees(page.getByRole('main'), '<b>\\xc3\\xa9');
      await press(page, 'Edit');
      await field.fill('mine');
      await call('SET', bytes(name), 'theirs', 'KEEPTTL');
      await press(page, 'Save');
      await sees(page.getByRole('dialog'), /On the server now theirs .*has changed since you opened it/);
      expect(await call('GET', bytes(name))).toBe('theirs');
      await submit(page, 'Overwrite');
      expect([await call('GET', bytes(name)), await call('PEXPIRETIME', bytes(name))]).toEqual(['mine', expiry]);

      await press(page, 'Delete the key');
      await submit(page, 'Cancel');
      expect(await call('EXISTS', bytes(name))).toBe('1');
      await press(page, 'Delete the key');
      await submit(page, 'Delete');
      expect(await call('EXISTS', bytes(name))).toBe('0');
    });

    test('Keys edits collections without losing their TTL, and shows the lag of a stream', async () => {
      const seeds = ['HSET h f 1', 'SADD s only', 'ZADD z 0.1 m', 'RPUSH l same other same'].map((line) =>
        line.split(' '),
      );
      for (const command of seeds) await call(...command).then(() => call('PEXPIREAT', command[1], 4e12));
      for (const id of [1, 2, 3]) await call('XADD', 'x', id, 'n', id);
      await call('XGROUP', 'CREATE', 'x', 'billing', 0);
      await call('XREADGROUP', 'GROUP', 'billing', 'worker', 'COUNT', 1, 'STREAMS', 'x', '>');
      const page = await open('keys');

      await press(await openKey(page, 'h'), 'Edit f');
      await submit(page, 'Save', { Value: '2' });
      await press(await openKey(page, 's'), 'Edit only');
      await submit(page, 'Save', { Member: 'renamed' });
      await press(await openKey(page, 'z'), 'Edit m');
      await submit(page, 'Save', { Member: 'n', Score: '2.5' });
      await press(await openKey(page, 'l'), 'Delete 2');
      await submit(page, 'Delete');
      const reads = ['HGETALL h', 'SMEMBERS s', 'ZRANGE z 0 -1 WITHSCORES', 'LRANGE l 0 -1'];
      expect(await Promise.all(reads.map((line) => call(...line.split(' '))))).toEqual([
        ['f', '2'],
        ['renamed'],
        ['n', '2.5'],
        ['same', 'other'],
      ]);
      for (const [, key] of seeds) expect(await call('PEXPIRETIME', key)).toBe('4000000000000');

      const stream = await openKey(page, 'x');
      await sees(stream.getByRole('table', { name: 'Groups' }), 'billing 1 1 2 1-0');
      await sees(stream.getByRole('table', { name: 'Elements' }), /3-0 .* n 3 2-0/);
      await press(stream, 'billing');
      await sees(stream.getByRole('table', { name: 'Consumers' }), 'worker 1');
    });

    test('Console completes, hints, recalls, and runs commands on the right node', async () => {
      const page = await open('console');
      const [input, log] = [page.getByRole('combobox', { name: 'Command' }), page.getByRole('log')];
      await input.fill('hgeta');
      await sees(page.getByRole('listbox'), 'HGETALL');
      await page.keyboard.press('Tab');
      expect(await input.inputValue()).toBe('hgetall ');
      await sees(page.getByRole('note'), 'HGETALL key');
      for (const key of ['a', 'b', 'c']) await enter(page, `RPUSH ${key} 茶 "\\xff"`);
      for (const line of ['LRANGE a 0 -1', 'GET c', 'AUTH nobody hunter2']) await enter(page, line);
      await sees(log, /1\) "茶" 2\) "\\xff" GET c .*WRONGTYPE.* AUTH •••/);
      expect(await call('LRANGE', 'b', 0, -1)).toEqual(['\xe8\x8c\xb6', '\xff']);

      await page.reload();
      await input.press('ArrowUp');
      expect(await input.inputValue()).toBe('GET c');
    });

    test('Live has charts, the slow log, hot keys, a command feed and pub/sub', async () => {
      await target.callAll('CONFIG', 'SET', 'slowlog-log-slower-than', 0);
      await call('SET', 'hot', 'slow value');
      await target.callAll('CONFIG', 'SET', 'slowlog-log-slower-than', 10_000_000);
      const traffic = setInterval(() => call('GET', 'hot'), 50);
      onTestFinished(() => clearInterval(traffic));
      const page = await open('live');
      const main = page.getByRole('main');
      await sees(main, /Commands [1-9].* Memory [\d.]+ [KM]B .* Hit ratio 100% .* Clients [1-9].* Evictions 0/);
      expect(await main.locator('canvas').count()).toBe(6);

      await press(page, 'Slow log');
      await sees(main, 'SET hot "slow value"');
      await press(page, 'Hot keys');
      await press(page, 'Watch for 3 seconds');
      await sees(main.getByRole('row').nth(1), /^ ?hot /);
      await press(page, 'Commands');
      await press(page, 'Start');
      await sees(main.getByRole('table'), 'GET hot');
      await press(page, 'Pub/sub');
      await press(page, 'Subscribe');
      await sees(main, 'Waiting for messages');
      await page.getByRole('textbox', { name: 'Channel', exact: true }).fill('news');
      await page.getByRole('textbox', { name: 'Message' }).fill('<i>hi</i>');
      await press(page, 'Publish');
      await sees(main.getByRole('table'), 'news <i>hi</i>');
    });

    test('Analysis finds big keys, prefixes and an avalanche, and Topology shows the masters', async () => {
      await call('SET', 'photo', 'x'.repeat(20_000));
      await Promise.all(Array.from({ length: 150 }, (_, n) => call('SET', `session:${n}`, n, 'EX', 3600)));
      const page = await open('analysis');
      await sees(page.getByRole('main'), /Keys 151 .*An expiry avalanche is coming. 150 keys/);
      await sees(page.getByRole('table', { name: 'Memory by prefix' }), 'session: 150');
      await press(page.getByRole('table', { name: 'Big keys' }), 'photo');
      await sees(page.getByRole('main'), '20,000 bytes');

      await page.getByRole('link', { name: 'Indexes' }).click();
      await sees(
        page.getByRole('main'),
        start === embeddedRespite ? 'There is no index yet' : /no query engine|no index yet/,
      );
      await page.getByRole('link', { name: 'Topology' }).click();
      await sees(
        page.getByRole('main'),
        target.masterCount > 1 ? 'All 16,384 slots are served' : /One server.* 151 keys/,
      );
      expect(await page.getByRole('article', { name: /^master/ }).count()).toBe(target.masterCount);
    });
  }
});
