import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { STEPS } from '../../playground/lessons/steps.ts';
import { COURSE } from '../../playground/page/course.ts';
import { addSampleData } from '../../playground/sample-data.ts';
import { buildSite } from '../../playground/site/build.js';
import { startEmbedding } from '../../src/server/embedding/start-embedding.ts';
import { describeWithChromium, serveFiles } from '../support/browser.ts';
import { enter, openKey, openPage, press, sees } from '../ui/page.ts';

const SLOW = { timeout: 180_000 };

test('the sample data has a key of every type', async () => {
  const { server, handle } = await startEmbedding({ listen: false });
  await using _ = handle;
  await addSampleData(handle);
  // A family's types are known once it is installed, and this installs them all.
  await handle.call('COMMAND', 'COUNT');
  const types = server.engine.keyspace.gate.store.types.byId.filter(Boolean).map(({ name }) => name);
  expect(new Set(handle.contents().map(({ type }) => type))).toEqual(new Set(types));
});

test.for(Object.keys(STEPS))('%s has each step in both languages, with the same code', (lesson) => {
  const { en, zh } = COURSE[lesson].texts;
  const codeIn = (texts) => Object.values(texts).map((text) => new Set(text.match(/`.*?`/g)));
  expect(en.steps).toHaveLength(STEPS[lesson].length);
  expect(zh.steps.map(codeIn)).toEqual(en.steps.map(codeIn));
  for (const text of zh.steps.flatMap(Object.values)) expect(text).toMatch(/\p{Script=Han}/u);
});

describeWithChromium('the playground in Chromium', (newProfile) => {
  let site: ReturnType<typeof buildSite> | undefined;

  /** The site is served from a folder, as a static host may do. */
  async function open(hash) {
    site ??= buildSite();
    const files = Object.entries(await site).map(([name, contents]) => [`any/folder/${name}`, contents]);
    const origin = await serveFiles(Object.fromEntries(files));
    const page = await openPage(await newProfile(), `${origin}/any/folder/index.html`, hash);
    // There is no GPU to draw the animations.
    await page.emulateMedia({ reducedMotion: 'reduce' });
    return page;
  }

  async function openLesson(lesson, step) {
    const page = await open(`lessons?lesson=${lesson}&step=${step}`);
    const picture = page.getByRole('region', { name: 'Live picture' });
    const reaches = (status) => page.getByRole('status').getByText(status).waitFor({ timeout: 90_000 });
    const run = async () => {
      await page.getByRole('button', { name: /^Run/ }).click();
      await reaches('Done');
    };
    return {
      page,
      picture,
      reaches,
      run,
      replies: page.getByRole('log'),
      script: page.getByRole('textbox'),
      part: (name) => picture.getByLabel(name, { exact: true }),
      async runNext() {
        await page.getByRole('link', { name: 'Next step' }).click();
        await reaches('Ready');
        await run();
      },
    };
  }

  test('a listpack becomes a table, and an edited step starts again from the one before', SLOW, async () => {
    const { part, replies, run, script } = await openLesson('encodings', 3);
    await sees(part('tags'), /listpack length 5 .* tea 83 74 65 61/);
    await run();
    await sees(part('tags'), /hashtable length 21 .* bucket 4/);
    await script.fill('SADD tags <b>x</b>\nMEMORY USAGE tags');
    await run();
    const [, bytes] = /(\d+)\s*$/.exec(await replies.innerText());
    await sees(part('tags'), new RegExp(`listpack length 6 · ${bytes} bytes .* <b>x</b> 88 3c 62`));
  });

  test('keys expire as the clock is moved, and LFU keeps what LRU evicts', SLOW, async () => {
    const { page, part, replies, run, runNext } = await openLesson('expiry', 2);
    await sees(part('session'), '45 s left');
    await press(page, '+10 s');
    await sees(part('session'), '35 s left');
    await run();
    await sees(part('otp:1'), 'deleted by a command');
    await sees(part('otp:2'), 'expired, still in memory');
    await runNext();
    await sees(part('lru'), 'hot:1 20');
    await runNext();
    await sees(replies, 'lru: (integer) 0 lfu: (integer) 4');
    const evictedHotKeys = (server) => part(server).locator('.gone', { hasText: 'hot' }).count();
    expect([await evictedHotKeys('lru'), await evictedHotKeys('lfu')]).toEqual([4, 0]);
  });

  test('the AOF outlives a crash, and a rewrite replaces it', SLOW, async () => {
    const { page, part, reaches, runNext } = await openLesson('persistence', 2);
    await sees(part('Disk'), /1.incr.aof .* 7 commands .* SET session ada PXAT \d+ .* SREM raffle/);
    await press(page, 'Run');
    await sees(part('Memory'), 'Crashed');
    await reaches('Done');
    await sees(part('Memory'), /Running .* visits = "3"/);
    await runNext();
    await sees(part('Disk'), /^Disk \S+2.base.rdb .* visits = "203" .* 2 commands SELECT 0 INCR visits/);
    await sees(part('Memory'), 'visits = "204"');
  });

  test('a split brain loses writes, and min-replicas-to-write prevents it', SLOW, async () => {
    const { picture, part, replies, run, runNext } = await openLesson('replication', 2);
    await run();
    await sees(picture, /Split brain: A and [BC] both/);
    await sees(part('A'), /master Cut off order:1 order:2 order:3$/);
    await runNext();
    await sees(replies, '1) "paid" 2) (nil) 3) (nil) 4) "paid"');
    await sees(picture, 'Acknowledged, then lost: order:2, order:3');
    await runNext();
    await sees(replies, 'NOREPLICAS');
    await sees(part('A'), /replica Follows [BC] order:2$/);
  });

  test('sentinels and a cluster each replace a master, and a slot moves', SLOW, async () => {
    const { page, part, replies, reaches, run, runNext } = await openLesson('failover', 1);
    await run();
    await sees(part('From the logs'), /!crash A .* suspected A .* voted for S\d .* became the leader .* promoted [BC]/);
    const [, promoted] = /([BC]): "books"/.exec(await replies.innerText().then((text) => text.replace(/\s+/g, ' ')));
    await sees(part(promoted), 'master cart');
    await sees(part('A'), 'down');

    await page.getByRole('link', { name: 'The masters vote' }).click();
    await reaches('Ready');
    await run();
    await sees(part('From the logs'), /[BC] [BC] voted for A2 .* A became a replica of A2/);
    await sees(part('A2'), /master 0–5460 Epoch \d+ tea/);
    await runNext();
    await sees(replies, /ASK 8955 .* MOVED 8955/);
    await sees(part('C'), /8955, 10923–16383 .* {bob}:cart {bob}:name/);
  });

  test("the toolkit's cache takes the load off the database", SLOW, async () => {
    const { part, run, runNext } = await openLesson('caching', 1);
    await run();
    await sees(part('byHand'), 'DB queries 200 Peak 100 Keys in Redis 100');
    await sees(part('toolkit'), /Requests 3,000 .* Peak [1-5]\d /);
    await runNext();
    await sees(part('byHand'), 'Peak 100 ');
    await sees(part('toolkit'), 'Peak 1 Keys in Redis 1 ');
    await runNext();
    await sees(part('byHand'), 'Requests 900 DB queries 900 ');
    await sees(part('toolkit'), /Requests 900 DB queries \d\d? /);
  });

  test("a paused holder overwrites another's work, until its token is checked", SLOW, async () => {
    const { picture, part, replies, run, runNext } = await openLesson('locks', 3);
    await run();
    await sees(part('Alice'), 'paused LockLostError');
    await sees(picture, 'The store holds what Alice wrote.');
    await runNext();
    await sees(part('Store'), /✓ Bob .* ✕ refused Alice/);
    const [bobs, alices] = (await replies.innerText()).match(/\d{16}/g).map(Number);
    expect(bobs).toBeGreaterThan(alices);
  });

  test('it works by keyboard, and a reload keeps the step, the language, the script and its result', SLOW, async () => {
    const { page, reaches, replies, script } = await openLesson('nonsense', 99);
    const tabTo = async (target) => {
      for (let presses = 0; presses < 60; presses++) {
        if (await target.evaluate((element) => element === document.activeElement)) return;
        await page.keyboard.press('Tab');
      }
      throw new Error(`Tab does not reach ${target}`);
    };
    await tabTo(page.getByRole('button', { name: '中文' }));
    await page.keyboard.press('Enter');
    await tabTo(page.getByRole('link', { name: '2. 加入文本' }));
    await page.keyboard.press('Enter');
    await tabTo(script);
    await page.keyboard.press('Control+A');
    await page.keyboard.type('SCARD tags');
    await page.keyboard.press('Control+Enter');
    await reaches('已完成');

    await page.reload();
    await reaches('已完成');
    await sees(page.getByRole('heading', { level: 2 }), '加入文本');
    await sees(replies, '> SCARD tags (integer) 3');
    await tabTo(page.getByRole('button', { name: '撤销修改' }));
    await page.keyboard.press('Enter');
    await expect.poll(() => script.inputValue()).toBe(STEPS.encodings[1].script);
  });

  test('a mistake is shown, an endless loop can be stopped, and the source opens as text', SLOW, async () => {
    const { page, reaches, replies, run, script } = await openLesson('locks', 2);
    await script.fill('nothing()');
    await press(page, 'Run');
    await reaches('Failed');
    await sees(page.getByRole('alert'), 'ReferenceError: nothing is not defined');
    await script.fill("console.log('looping'); for (;;);");
    await press(page, 'Run again');
    await sees(replies, 'looping');
    await press(page, 'Stop');
    await script.fill('console.log({ answer: 42n })');
    await run();
    await sees(replies, '{"answer":"42"}');

    const path = 'src/toolkit/watchdog.ts';
    const [source] = await Promise.all([
      page.context().waitForEvent('page'),
      page.getByRole('link', { name: path }).click(),
    ]);
    await source.waitForLoadState();
    const lines = await source.getByRole('listitem').allTextContents();
    expect(`${lines.join('\n')}\n`).toBe(readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8'));
  });

  test("the interface's own screens show the sample data", SLOW, async () => {
    const page = await open('console');
    await enter(page, 'FT.SEARCH teas @kind:{white} RETURN 1 name');
    await sees(page.getByRole('main'), 'Silver Needle');
    await enter(page, 'SET shop:greeting changed');
    await sees(await openKey(page, 'tea:1'), 'Dragon Well');
    await sees(await openKey(page, 'shop:greeting'), 'changed');
  });
});
