import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build as esbuild } from 'esbuild';
import { build as vite } from 'vite';
import { expect, test } from 'vitest';
import { describeWithChromium, serveFiles } from '../support/browser.ts';
import { EXPECTED } from './expected.ts';

const HERE = fileURLToPath(new URL('.', import.meta.url));

async function bundle(contents: string): Promise<string> {
  const options = { bundle: true, minify: true, format: 'esm', write: false } as const;
  const { outputFiles, warnings } = await esbuild({ stdin: { contents, resolveDir: HERE }, ...options });
  expect(warnings).toEqual([]);
  return outputFiles[0].text;
}

const serverOnly = await bundle("import { createServer } from 'respite'; globalThis.createServer = createServer;");

/** A site whose pages have `createServer` as a global. */
function serveSite(headers = {}): Promise<string> {
  return serveFiles({ 'index.html': '<script type="module" src="main.js"></script>', 'main.js': serverOnly }, headers);
}

async function openTab(profile, url: string) {
  const page = await profile.newPage();
  await page.goto(url);
  return page;
}

test('a page downloads under 400 KB for a server', () => {
  expect(gzipSync(serverOnly).length).toBeLessThan(400_000);
});

describeWithChromium('in Chromium', (newProfile) => {
  test('the program runs in a page that Vite has built', { timeout: 180_000 }, async () => {
    const build = { write: false, rolldownOptions: { input: `${HERE}page.js` }, chunkSizeWarningLimit: 4000 };
    const { output } = await vite({ root: HERE, configFile: false, logLevel: 'warn', build });
    const files = { 'index.html': '<script type="module" src="main.js"></script>', 'main.js': output[0].code };
    const page = await openTab(await newProfile(), await serveFiles(files));
    expect(await page.evaluate(() => everything('data'))).toEqual(EXPECTED);
  });

  test('the program runs in a worker that esbuild has built', { timeout: 180_000 }, async () => {
    const worker = await bundle(
      "import { everything } from './program.js'; everything('data').then(postMessage, (error) => postMessage(error.stack));",
    );
    const page = await openTab(await newProfile(), await serveFiles({ 'index.html': '', 'worker.js': worker }));
    const seen = await page.evaluate(
      () =>
        new Promise((resolve) => {
          const worker = new Worker('worker.js', { type: 'module' });
          worker.onmessage = worker.onerror = (event) => resolve(event.data ?? event.message);
        }),
    );
    expect(seen).toEqual(EXPECTED);
  });

  test('every acknowledged write outlives a reload, through rewrites of the AOF', async () => {
    const page = await openTab(await newProfile(), await serveSite());
    for (let round = 0; round < 4; round++) {
      const found = await page.evaluate(async () => {
        const { call } = await createServer({ dir: 'data', config: { 'auto-aof-rewrite-min-size': '20kb' } });
        const items = await call('LRANGE', 'list', 0, -1);
        await call('BGREWRITEAOF').catch(() => {});
        for (let at = items.length; at < items.length + 25; at++)
          await call('RPUSH', 'list', `${at}`.padEnd(3000, '.'));
        return items;
      });
      expect(found).toEqual(Array.from({ length: round * 25 }, (_, at) => `${at}`.padEnd(3000, '.')));
      await page.reload();
    }
  });

  test('a dir has one owner among the tabs, and is free again once that tab has gone', async () => {
    const [profile, url] = [await newProfile(), await serveSite()];
    const [first, second] = [await openTab(profile, url), await openTab(profile, url)];
    const count = (dir) =>
      createServer({ dir }).then(
        (server) => server.call('INCR', 'count'),
        ({ code }) => code,
      );
    expect(await first.evaluate(count, 'data')).toBe(1);
    expect(await second.evaluate(count, './data/')).toBe('RESPITE_DIR_IN_USE');
    expect(await second.evaluate(count, 'data/other')).toBe(1);
    await first.close();
    expect(await second.evaluate(count, 'data')).toBe(2);
  });

  test('a write that the storage refuses is not acknowledged, and stops the server with the cause', async () => {
    const page = await openTab(await newProfile(), await serveSite());
    const seen = await page.evaluate(async () => {
      const server = await createServer({ dir: 'data' });
      await server.call('SET', 'key', 'kept');
      const { put } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.put = () => {
        throw new DOMException('', 'QuotaExceededError');
      };
      const reply = await server.call('SET', 'key', 'lost').catch(({ code }) => code);
      const { message } = await server.closed;
      IDBObjectStore.prototype.put = put;
      return [reply, message, await (await createServer({ dir: 'data' })).call('GET', 'key')];
    });
    expect(seen).toEqual([
      'RESPITE_CLOSED',
      "The browser's storage refused a write to /data: QuotaExceededError",
      'kept',
    ]);
  });

  test('where generated code is forbidden, scripts say so and all else works', async () => {
    // The page's own script must do it: the policy does not bind what a debugger evaluates.
    const main = await bundle(`
      import { createServer } from 'respite';
      globalThis.seen = createServer({ dir: 'data' }).then(({ call }) => Promise.all([
        call('EVAL', 'return 1', 0), call('FUNCTION', 'LOAD', '#!lua name=lib\\nreturn'), call('INCR', 'count'),
      ].map((reply) => reply.catch(({ message }) => message))));`);
    const files = { 'index.html': '<script type="module" src="main.js"></script>', 'main.js': main };
    const url = await serveFiles(files, { 'content-security-policy': "default-src 'self'" });
    const page = await openTab(await newProfile(), url);
    const refusal = expect.stringMatching(/^ERR Error compiling .*'unsafe-eval'$/);
    expect(await page.evaluate(() => seen)).toEqual([refusal, refusal, 1]);
  });

  test('servers of one page reach each other by their ports, and what needs a socket is refused', async () => {
    const page = await openTab(await newProfile(), await serveSite());
    const seen = await page.evaluate(async () => {
      const [source, target] = [await createServer(), await createServer()];
      await source.call('SET', 'key', 'moved');
      await source.call('MIGRATE', 'localhost', target.port, 'key', 0, 5000);
      const attempts = [
        async () => source.url,
        () => source.call('CONFIG', 'SET', 'metrics-port', 9121),
        () => createServer({ config: { unixsocket: 's' } }),
        () => createServer({ rest: true }),
        () => createServer({ thread: true }),
      ];
      const refusals = await Promise.all(attempts.map((attempt) => attempt().catch(({ message }) => message)));
      const clash = await createServer({ port: target.port }).catch(({ code }) => code);
      return { moved: await target.call('GET', 'key'), refusals, clash };
    });
    const refusals = Array(5).fill(expect.stringContaining('browser'));
    expect(seen).toEqual({ moved: 'moved', refusals, clash: 'RESPITE_PORT_IN_USE' });
  });
});
