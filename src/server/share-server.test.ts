import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchDirectory } from '../../test/support/scratch-directory.ts';
import { createServer, shareServer } from '../index.ts';

test('a reloaded module gets the server that is running, and a new one once that has closed', async () => {
  const dir = scratchDirectory();
  const [first, atOnce] = await Promise.all([shareServer({ dir }), shareServer({ dir: `${dir}/.` })]);
  expect(atOnce.server).toBe(first.server);
  vi.resetModules();
  const reloaded = await import('./share-server.ts');
  expect(reloaded.shareServer).not.toBe(shareServer);
  expect((await reloaded.shareServer({ dir })).server).toBe(first.server);
  await first.server.call('SET', 'k', 'kept');
  await first.server.close();
  await using next = (await shareServer({ dir })).server;
  expect(await next.call('GET', 'k')).toBe('kept');
});

test('without a dir there is one server in memory, and a failed start is not remembered', async () => {
  await expect(shareServer({ config: { nope: 1 } })).rejects.toMatchObject({ code: 'RESPITE_INVALID_CONFIG' });
  const { url, server } = await shareServer();
  onTestFinished(() => server.close());
  expect((await shareServer()).url).toBe(url);
});

test("another owner's URL is given while it runs, even if the port is fixed", async () => {
  const dir = scratchDirectory();
  const owner = await createServer({ dir });
  const { port, url } = owner;
  expect(await shareServer({ dir, port })).toEqual({ url, server: undefined });
  await owner.close();
  await using heir = (await shareServer({ dir, port })).server;
  expect(heir.url).toBe(url);
});

test('an owner without a port cannot be shared', async () => {
  const dir = scratchDirectory();
  await expect(shareServer({ dir, listen: false })).rejects.toThrow('must listen on a port');
  await using _owner = await createServer({ dir, listen: false });
  await expect(shareServer({ dir })).rejects.toMatchObject({ code: 'RESPITE_DIR_IN_USE', pid: process.pid });
});
