import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from './support/server-process.ts';

const CACHE = fileURLToPath(new URL('../.cache', import.meta.url));

/** Runs main.mjs inside this package, where the name 'respite' means the package as built. */
async function run(files) {
  mkdirSync(CACHE, { recursive: true });
  const cwd = mkdtempSync(join(CACHE, 'sharing-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, source] of Object.entries(files)) writeFileSync(join(cwd, name), source);
  return JSON.parse((await promisify(execFile)(process.execPath, ['main.mjs'], { cwd, timeout: 50_000 })).stdout);
}

test("a module that Vite's dev server reloads keeps its server", async () => {
  const loads = await run({
    'redis.js': `
      import { shareServer } from 'respite';
      export const { url, server } = await shareServer({ dir: '.respite' });
      export const count = await server.call('INCR', 'loads');`,
    'main.mjs': `
      import { createServer } from 'vite';
      const server = { middlewareMode: true, ws: false, watch: null };
      const vite = await createServer({ configFile: false, logLevel: 'error', server, ssr: { external: ['respite'] } });
      const first = await vite.ssrLoadModule('/redis.js');
      vite.moduleGraph.invalidateAll();
      const second = await vite.ssrLoadModule('/redis.js');
      console.log(JSON.stringify([first.count, second.count, first.server === second.server]));
      await Promise.all([vite.close(), second.server.close()]);`,
  });
  expect(loads).toEqual([1, 2, true]);
});

test('of workers that start together one runs the server, and its replacement takes over', async () => {
  const outcome = await run({
    'main.mjs': `
      import cluster from 'node:cluster';
      import { once } from 'node:events';
      import { Redis } from 'ioredis';
      import { shareServer } from 'respite';

      if (cluster.isWorker) {
        const { url, server } = await shareServer({ dir: 'data', port: ${await freePort()} });
        process.send({ url, isOwner: server !== undefined });
      } else {
        const fork = async (worker = cluster.fork()) => ({ worker, ...(await once(worker, 'message'))[0] });
        const workers = await Promise.all([fork(), fork(), fork()]);
        const owners = workers.filter(({ isOwner }) => isOwner);
        const redis = new Redis(workers[0].url, { maxRetriesPerRequest: null }).on('error', () => {});
        await redis.set('k', 'kept');
        owners[0].worker.process.kill('SIGKILL');
        await once(owners[0].worker, 'exit');
        const heir = await fork();
        const urls = new Set([...workers, heir].map(({ url }) => url));
        console.log(JSON.stringify([owners.length, urls.size, heir.isOwner, await redis.get('k')]));
        process.exit();
      }`,
  });
  expect(outcome).toEqual([1, 1, true, 'kept']);
});
