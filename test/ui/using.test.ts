import { expect, onTestFinished, test } from 'vitest';
import { createServer } from '../../src/index.ts';
import { startCluster, startSentinel } from '../../src/testing/index.ts';
import { describeWithChromium } from '../support/browser.ts';
import { enter, openKey, openPage, press, sees, submit } from './page.ts';
import { runUi } from './targets.ts';

const range = (count: number) => Array.from({ length: count }, (_, n) => n);

describeWithChromium('the web interface', (newProfile) => {
  async function start(commands: (string | unknown[])[], hash = 'keys', options = {}) {
    const server = await createServer({ listen: false });
    onTestFinished(server.close);
    for (const command of commands) await server.call(...(Array.isArray(command) ? command : command.split(' ')));
    const page = await openPage(await newProfile(), await server.openUi(options), hash);
    return { server, page, main: page.getByRole('main') };
  }

  test('can be used by keyboard alone, and a reload keeps the place', async () => {
    const { server, page, main } = await start(['MSET user:1 Ada user:2 Grace other x']);
    const type = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await type('/', 'u', 's', 'Enter');
    await sees(main, /user: 2 keys .* 2 of 3 keys/);
    await type('ArrowDown', 'End', 'Enter');
    await sees(main, 'Grace');
    await page.reload();
    await sees(main, /2 of 3 keys .*user:2 .*Grace/);

    await type('/', 'ArrowDown', 'Delete');
    await sees(page.getByRole('dialog'), 'Delete this key? user:2');
    await type('Tab', 'Enter');
    await sees(main, 'Choose a key');
    expect(await server.call('EXISTS', 'user:1', 'user:2')).toBe(1);
    await type('3');
    await sees(main, 'Run any command');
    await type(...'ping', 'Enter');
    await sees(main, 'PONG');
    await type('Escape', '6');
    await sees(main, 'One server');
    await page.goBack();
    await sees(main, 'PONG');
  });

  test('pages through many keys and elements, and draws only the rows in view', async () => {
    const { page, main } = await start([
      ['MSET', ...range(5000).flatMap((n) => [`k:${n}`, n])],
      ['RPUSH', 'long', ...range(250).map((n) => `item${n}`)],
    ]);
    await sees(main, /1,\d\d\d of 5,001 keys/);
    await press(page, 'Load more');
    await sees(main, /2,\d\d\d of 5,001 keys/);
    await page.getByRole('searchbox', { name: 'Search keys' }).fill('k:49*');
    await sees(main, 'k: 111 keys');
    expect(await page.getByRole('treeitem').count()).toBeLessThan(60);

    await press(await openKey(page, 'long'), 'Next page');
    await sees(main, /Actions 100 item100 .* 199 item199 ?$/);
    await page.reload();
    await sees(main, 'Actions 100 item100');
    await page.getByRole('searchbox', { name: 'Go to index' }).fill('-1');
    await sees(main, /Actions 249 item249 ?$/);
  });

  test('creates, renames and expires a key, and overwrites none', async () => {
    const { server, page } = await start(['SET taken 1']);
    await press(page, 'New key');
    const dialog = page.getByRole('dialog');
    await dialog.getByRole('textbox', { name: 'Name' }).fill('taken');
    await press(dialog, 'Create');
    await sees(dialog, 'exists already');
    await dialog.getByLabel('Type').selectOption('Hash');
    await submit(page, 'Create', { Name: 'fresh', Field: 'f', Value: 'v' });
    await press(page, 'Set the TTL');
    await submit(page, 'Save', { Seconds: '9000' });
    await press(page, 'Rename');
    await submit(page, 'Rename', { Name: 'moved' });
    expect(server.contents()).toMatchObject([
      { key: 'moved', value: { f: 'v' }, ttl: expect.any(Number) },
      { key: 'taken', value: '1' },
    ]);
  });

  test('edits JSON, arrays and a field that has a TTL, and does not bring back a deleted key', async () => {
    const { server, page } = await start([
      'JSON.SET doc $ {"id":9007199254740993,"rate":1.0}',
      'PEXPIREAT doc 4000000000000',
      'ARSET slots 7 a',
      'HSET h f 1',
      'HPEXPIREAT h 4000000000123 FIELDS 1 f',
    ]);
    await press(await openKey(page, 'doc'), 'Edit');
    const text = await page.getByRole('textbox', { name: 'JSON' }).inputValue();
    await submit(page, 'Save', { JSON: text.replace('{', '{"new":"茶",') });
    expect(await server.call('JSON.GET', 'doc')).toBe('{"new":"茶","id":9007199254740993,"rate":1.0}');
    expect(await server.call('PEXPIRETIME', 'doc')).toBe(4e12);
    await press(await openKey(page, 'slots'), 'Edit 7');
    await submit(page, 'Save', { Value: 'b' });
    expect(await server.call('ARGET', 'slots', 7)).toBe('b');
    await press(await openKey(page, 'h'), 'Edit f');
    await submit(page, 'Save', { Value: '2' });
    expect([await server.call('HGET', 'h', 'f'), await server.call('HPEXPIRETIME', 'h', 'FIELDS', 1, 'f')]).toEqual([
      '2',
      [4e12 + 123],
    ]);

    await press(page, 'Add field');
    await server.call('DEL', 'h');
    await press(page, 'Save');
    await sees(page.getByRole('dialog'), 'deleted or replaced');
    expect(await server.call('EXISTS', 'h')).toBe(0);
  });

  test("shows every module's type when it is read-only, and offers no change", async () => {
    const { server, page, main } = await start(
      [
        'JSON.SET doc $ {"a":[1]}',
        ['JSON.SET', 'huge', '$', JSON.stringify({ big: 'x'.repeat(2e6), small: 'found' })],
        'TS.CREATE series LABELS room attic',
        ['TS.MADD', ...range(1500).flatMap((n) => ['series', 1000 * (n + 1), n])],
        ...[
          'VADD vectors VALUES 2 1 0 east',
          'VADD vectors VALUES 2 0 1 north',
          'BF.ADD bloom a',
          `HSET essay text ${'x'.repeat(400)}end`,
          'CF.ADD cuckoo a',
        ],
        ...[
          'CMS.INITBYDIM cms 50 2',
          'CMS.INCRBY cms a 7',
          'TOPK.RESERVE top 2',
          'TOPK.ADD top a b a',
          'TDIGEST.CREATE digest',
          'TDIGEST.ADD digest 3 9',
        ],
      ],
      'keys',
      { readOnly: true },
    );
    await sees(await openKey(page, 'doc'), '{ "a": [ 1 ] }');
    expect(await page.getByRole('button', { name: /Edit|Delete|New key|Rename/ }).count()).toBe(0);
    await press(await openKey(page, 'huge'), '$.small');
    await sees(main, '"found"');
    await sees(await openKey(page, 'series'), /Samples 1,500 .*room attic .*Highest 1,499/);
    expect(await main.locator('canvas').count()).toBe(1);
    await press(await openKey(page, 'vectors'), 'east');
    await sees(page.getByRole('table', { name: 'Nearest' }), 'east 1.0000 north 0.5000');
    for (const [key, answer] of Object.entries({ bloom: 'a Probably', cuckoo: 'most a 1', cms: 'most a 7' })) {
      const panel = await openKey(page, key);
      await panel.getByRole('searchbox').fill('a');
      await sees(panel, answer);
    }
    await press(await openKey(page, 'essay'), '103 B more');
    await sees(main, 'xend');
    await sees(await openKey(page, 'top'), 'a 2 b 1');
    await sees(await openKey(page, 'digest'), /value 0 3 .* 1 9/);

    await page.getByRole('link', { name: 'Console' }).click();
    await enter(page, 'DEL doc');
    await sees(main, 'READONLY');
    expect(await server.call('EXISTS', 'doc')).toBe(1);
  });

  test('Indexes shows a schema, runs a query, and leads to a document', async () => {
    const books = range(25).map((n) => `HSET book:${n} title ${n === 7 ? 'Dune' : 'Emma'} year ${1900 + n}`);
    const { page, main } = await start(
      ['FT.CREATE books PREFIX 1 book: SCHEMA title TEXT year NUMERIC SORTABLE', ...books, 'FT.SUGADD words hello 2'],
      'indexes',
      { readOnly: true },
    );
    await sees(main, /Documents 25 .*@title text @year numeric 25 results 1 to 20/);
    const query = page.getByRole('textbox', { name: 'Query' });
    await query.fill('@year:[');
    await query.press('Enter');
    await sees(page.getByRole('alert'), 'Syntax error');
    await query.fill('dune @year:[1905 1910]');
    await query.press('Enter');
    await sees(main, '1 result');
    await page.reload();
    await press(main, 'book:7');
    await sees(main, 'title Dune');
    await (await openKey(page, 'words')).getByRole('searchbox').fill('he');
    await sees(main, /Entries 1 .*hello/);
  });

  test('the console keeps a transaction, stops a blocked command, listens, and changes the database', async () => {
    const { server, page, main } = await start([], 'console');
    for (const line of ['SELECT 2', 'MULTI', 'INCR n', 'EXEC', 'BLPOP queue 0']) await enter(page, line);
    await sees(main, /QUEUED EXEC 1\) \(integer\) 1 BLPOP queue 0 db2/);
    await expect.poll(() => server.call('INFO', 'clients'), { timeout: 30_000 }).toContain('blocked_clients:1');
    await page.keyboard.press('Escape');
    await expect.poll(() => server.call('INFO', 'clients'), { timeout: 30_000 }).toContain('blocked_clients:0');
    await enter(page, 'SUBSCRIBE news');
    await sees(main, '"subscribe"');
    await server.call('PUBLISH', 'news', 'hello');
    await sees(main, '"message" 2) "news" 3) "hello"');
    expect(server.contents()).toMatchObject([{ db: 2, key: 'n' }]);
  });

  test('says when a command is refused or the connection is lost, and recovers by itself', async () => {
    const config = { user: 'reader on >pw ~* &* +@all -slowlog' };
    const first = await createServer({ config });
    onTestFinished(first.close);
    const { port } = first;
    const ui = await runUi(`redis://reader:pw@127.0.0.1:${port}`);
    onTestFinished(async () => void (await ui.stop()));
    const page = await openPage(await newProfile(), ui.url, 'live?tab=slow');
    await sees(page.getByRole('alert'), 'The command was refused. NOPERM');
    await page.getByRole('link', { name: 'Keys' }).click();
    await first.close();
    await sees(page.getByRole('alert'), /Connection lost.*connection refused/);

    const second = await createServer({ port, config });
    onTestFinished(second.close);
    await second.call('SET', 'back', 'again');
    await sees(page.getByRole('tree'), 'back');
    await sees(page.getByRole('alert'), /^$/);
  });

  test('follows the failover of the cluster node that it was started on', async () => {
    const cluster = await startCluster({ masters: 3, replicas: 1 });
    onTestFinished(() => cluster.close());
    const old = cluster.masterOf('kept');
    await old.call('SET', 'kept', 'its value');
    await cluster.settled();
    const ui = await runUi(`redis://localhost:${old.port}`);
    onTestFinished(async () => void (await ui.stop()));
    const page = await openPage(await newProfile(), ui.url, 'topology');
    await sees(page.getByRole('main'), /3 masters · 3 replicas.*Lag 0 B/);
    await old.crash();
    await cluster.settled(30_000);
    await sees(page.getByRole('article', { name: `master 127.0.0.1:${cluster.masterOf('kept').port}` }), 'Slots');
    await sees(page.getByRole('article', { name: `master localhost:${old.port}` }), 'Not answering');
    await sees(page.getByRole('table', { name: 'Changes' }), 'was promoted to master');
    await sees(await openKey(page, 'kept'), 'its value');
  });

  test("shows a sentinel's group, and the keys of whichever node is its master", async () => {
    const group = await startSentinel({ replicas: 1 });
    onTestFinished(() => group.close());
    const [old, heir] = [group.master, group.replicas[0]];
    const page = await openPage(await newProfile(), await group.sentinels[0].server.openUi(), 'topology');
    await sees(page.getByRole('main'), '1 master · 1 replica · 3 sentinels');
    await old.crash();
    await group.settled(30_000);
    await sees(page.getByRole('region', { name: 'Sentinels' }), `Watches 127.0.0.1:${heir.port}`);
    await heir.call('SET', 'after', 'the failover');
    await sees(await openKey(page, 'after'), 'the failover');
  });
});
