import { expect, test, vi } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

const FAILED = new Error('ERR Errors trying to SHUTDOWN. Check logs.');

function watchedServer(config: string[] = []) {
  const server = testServer({ config });
  const exit = vi.fn();
  server.engine.lifecycle.exiting.listen(exit);
  return { ...server, lifecycle: server.engine.lifecycle, exit };
}

test('SHUTDOWN refuses options that contradict each other', () => {
  const { run, exit } = watchedServer();
  for (const words of [['SAVE', 'NOSAVE'], ['ABORT', 'NOW'], ['SOON']])
    expect(run('SHUTDOWN', ...words)).toEqual(new Error('ERR syntax error'));
  expect(run('SHUTDOWN', 'ABORT')).toEqual(new Error('ERR No shutdown in progress.'));
  expect(exit).not.toHaveBeenCalled();
});

test('a failing step keeps the server up, unless the shutdown is forced', async () => {
  const { client, run, lifecycle, exit, log, time } = watchedServer();
  lifecycle.shutdownSteps.push(() => Promise.reject(new Error('disk full')));
  client.send('SHUTDOWN');
  await vi.waitFor(() => expect(log).toContain('disk full'));
  time.settle();
  expect(client.read()).toEqual([FAILED]);
  expect(run('PING')).toBe('PONG');
  expect(exit).not.toHaveBeenCalled();
  client.send('SHUTDOWN', 'FORCE');
  await vi.waitFor(() => expect(exit).toHaveBeenCalled());
});

test('while a shutdown waits, writes wait too, and ABORT lets them through', () => {
  const { client, connect, lifecycle, exit } = watchedServer();
  lifecycle.catchUps.push(() => false);
  const writer = connect();
  client.send('SHUTDOWN');
  expect(writer.run('SET', 'k', 'v')).toBeUndefined();
  expect(connect().run('SHUTDOWN', 'ABORT')).toBe('OK');
  expect(client.read()).toEqual([FAILED]);
  expect(writer.read()).toEqual(['OK']);
  expect(exit).not.toHaveBeenCalled();
});

test('a shutdown waits no longer than shutdown-timeout', () => {
  const { client, lifecycle, exit, time } = watchedServer(['shutdown-timeout 2']);
  lifecycle.catchUps.push(() => false);
  client.send('SHUTDOWN');
  time.advance(1900);
  expect(exit).not.toHaveBeenCalled();
  time.advance(200);
  expect(exit).toHaveBeenCalled();
});

test('a signal shuts down with the options of its setting', () => {
  const { lifecycle } = watchedServer(['shutdown-on-sigint "nosave now"']);
  const step = vi.fn();
  lifecycle.catchUps.push(() => false);
  lifecycle.shutdownSteps.push(step);
  lifecycle.signalled.emit('SIGINT');
  expect(step).toHaveBeenCalledWith({ save: false, now: true, force: false });
});

test('a signal that has to wait for a tick can be aborted', () => {
  const { run, lifecycle, exit, time } = watchedServer();
  run('DEBUG', 'PAUSE-CRON', '1');
  lifecycle.signalled.emit('SIGTERM');
  expect(run('SHUTDOWN', 'ABORT')).toBe('OK');
  run('DEBUG', 'PAUSE-CRON', '0');
  time.advance(1000);
  expect(exit).not.toHaveBeenCalled();
});
