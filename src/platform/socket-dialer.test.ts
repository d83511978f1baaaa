import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../test/support/server-process.ts';
import { createConfig } from '../server/assemble.ts';
import { startDialer } from '../server/node/dialing.ts';
import { EventLoop } from './event-loop.ts';
import { SocketDialer } from './socket-dialer.ts';

async function setUp(...directives: string[][]) {
  const peer = createServer().listen(0, '127.0.0.1');
  await once(peer, 'listening');
  const onError = vi.fn();
  const dialer = new SocketDialer();
  const config = createConfig([]);
  for (const words of directives) config.load(words);
  startDialer(dialer, new EventLoop(onError), config);
  onTestFinished(() => {
    dialer.close();
    peer.close();
  });
  const listener = { connected: vi.fn(), data: vi.fn(), drained: vi.fn(), closed: vi.fn() };
  const destination = { host: '127.0.0.1', port: (peer.address() as AddressInfo).port, isTls: false };
  const accepted = once(peer, 'connection').then(([socket]) => socket as Socket);
  return { dialer, listener, destination, accepted, onError };
}

test('bytes written before the connection is made are copied and arrive, and so does the close', async () => {
  const { dialer, listener, destination, accepted } = await setUp();
  const bytes = Buffer.from('hello there');
  const link = dialer.connect(destination, listener);
  link.write(bytes, 5);
  bytes.fill(0);
  const socket = await accepted;
  socket.end((await once(socket, 'data'))[0]);
  await vi.waitFor(() => expect(listener.closed).toHaveBeenCalledOnce(), 30_000);
  expect(listener.data.mock.calls).toEqual([[Buffer.from('hello')]]);
  expect([link.localHost, link.unsentBytes, listener.drained.mock.calls.length]).toEqual(['127.0.0.1', 0, 1]);
});

test.runIf(process.platform === 'linux')('a connection leaves from bind-source-addr', async () => {
  const { dialer, listener, destination, accepted } = await setUp(['bind-source-addr', '127.0.0.2']);
  dialer.connect(destination, listener);
  expect((await accepted).remoteAddress).toBe('127.0.0.2');
});

test('a connection that cannot be made reports why, later', async () => {
  const { dialer, listener, destination } = await setUp();
  const port = await freePort();
  dialer.connect({ ...destination, isTls: true }, listener);
  dialer.connect({ ...destination, port }, listener);
  expect(listener.closed).not.toHaveBeenCalled();
  await vi.waitFor(() => expect(listener.closed).toHaveBeenCalledTimes(2), 30_000);
  expect(listener.closed.mock.calls.flat().sort()).toEqual(['Connection refused', 'No tls-cert-file configured!']);
});

test("what a listener throws goes to the server's loop, and closing ends every link in silence", async () => {
  const { dialer, listener, destination, accepted, onError } = await setUp();
  listener.connected.mockImplementation(() => {
    throw new Error('oops');
  });
  dialer.connect(destination, listener);
  await vi.waitFor(() => expect(onError).toHaveBeenCalledWith(new Error('oops')), 30_000);
  const ended = once((await accepted).resume(), 'close');
  dialer.close();
  await ended;
  expect(listener.closed).not.toHaveBeenCalled();
});

test('localhost resolves, and an empty name does not', async () => {
  const { dialer } = await setUp();
  const resolve = (host: string) => new Promise((done) => dialer.resolve(host, done));
  expect([await resolve('localhost'), await resolve('')]).toEqual(['127.0.0.1', undefined]);
});
