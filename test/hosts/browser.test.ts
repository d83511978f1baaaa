import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build as esbuild } from 'esbuild';
import { build as vite } from 'vite';
import { expect, test } from 'vitest';
import { describeWithChromium, serveFiles } from '../support/browser.ts';
import { EXPECTED } from './expected.ts';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const HTML = '<script type="module" src="main.js"></script>';

async function bundle(contents: string): Promise<string> {
  const options = { bundle: true, minify: true, format: 'esm', write: false } as const;
  const { outputFiles, warnings } = await esbuild({ stdin: { contents, resolveDir: HERE }, ...options });
  expect(warnings).toEqual([]);
  return outputFiles[0].text;
}

/** Each makes the files of `page.js` and its worker, with no setting that respite would need. */
const BUNDLERS = {
  async Vite() {
    const rolldownOptions = { input: `${HERE}page.js`, output: { entryFileNames: 'main.js' } };
    const build = { write: false, rolldownOptions, chunkSizeWarningLimit: 4000 };
    const { output } = await vite({ root: HERE, configFile: false, logLevel: 'warn', build });
    return Object.fromEntries(output.map(({ fileName, code, source }) => [fileName, code ?? source]));
  },
  esbuild: async () => ({
    'main.js': await bundle("import './page.js';"),
    'worker.js': await bundle("import './worker.js';"),
  }),
};

const serverOnly = await bundle("import { createServer } from 'respite'; globalThis.createServer = createServer;");

/** A site whose pages have `createServer` as a global. */
function serveSite(headers = {}): Promise<string> {
  return serveFiles({ 'index.html': HTML, 'main.js': serverOnly }, headers);
}

async function openTab(profile, url: string) {
  const page = await profile.newPage();
  await page.goto(url);
  return page;
}

test('a page downloads under 600 KB for a server', () => {
  expect(gzipSync(serverOnly).length).toBeLessThan(600_000);
});

describeWithChromium('in Chromium', (newProfile) => {
  test.for(Object.keys(BUNDLERS))(
    'the program runs in a page and a worker that %s has built',
    { timeout: 180_000 },
    async (name) => {
      const page = await openTab(
        await newProfile(),
        await serveFiles({ 'index.html': HTML, ...(await BUNDLERS[name]()) }),
      );
      expect(await page.evaluate(() => seen)).toEqual([EXPECTED, EXPECTED]);
    },
  );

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
    const files = { 'index.html': HTML, 'main.js': main };
    const url = await serveFiles(files, { 'content-security-policy': "default-src 'self'" });
    const page = await openTab(await newProfile(), url);
    const refusal = expect.stringMatching(/^ERR Error compiling .*'unsafe-eval'$/);
    expect(await page.evaluate(() => seen)).toEqual([refusal, refusal, 1]);
  });

  test('where generated code is forbidden, a dir that holds a function is refused and kept', async () => {
    const page = await openTab(await newProfile(), await serveSite());
    const seen = await page.evaluate(async () => {
      const open = () => createServer({ dir: 'data' });
      const first = await open();
      await first.call('FUNCTION', 'LOAD', "#!lua name=lib\nredis.register_function('one', function() return 1 end)");
      await first.close();
      const allowed = Function;
      globalThis.Function = new Proxy(allowed, {
        construct() {
          throw new EvalError('Forbidden');
        },
      });
      const refusal = await open().catch(({ message }) => message);
      globalThis.Function = allowed;
      return [refusal, await (await open()).call('FCALL', 'one', 0)];
    });
    expect(seen).toEqual([expect.stringContaining("'unsafe-eval'"), 1]);
  });

  test('a reply on a stream waits until its write would outlive the page', async () => {
    const page = await openTab(await newProfile(), await serveSite());
    const reloaded = page.waitForEvent('load');
    await page.evaluate(async () => {
      const stream = (await createServer({ dir: 'data' })).connect();
      stream.on('data', () => location.reload()).write('SET key acknowledged\r\n');
    });
    await reloaded;
    const read = async () => (await createServer({ dir: 'data' })).call('GET', 'key');
    expect(await page.evaluate(read)).toBe('acknowledged');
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
