import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { Duplex } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { ClientSockets } from './client-sockets.ts';
import { EventLoop } from './event-loop.ts';
import { acceptDirectly, descriptorOf, hasLostHandle, KNOWS_HANDLES } from './socket-handle.ts';

async function socketPair(buffer) {
  const listener = createServer({ pauseOnConnect: true }).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  if (buffer) acceptDirectly(listener, () => buffer);
  const client = connect(listener.address().port, '127.0.0.1');
  const [accepted] = await once(listener, 'connection');
  onTestFinished(async () => {
    client.destroy();
    await once(listener.close(), 'close');
  });
  return { client, accepted };
}

test.runIf(KNOWS_HANDLES)('this Node still lets an accepted socket read into a given buffer', async () => {
  const buffer = Buffer.alloc(16);
  const { client, accepted: socket } = await socketPair(buffer);
  socket.onRead = (length) => socket.emit('read', length);
  client.write('ping');
  expect(buffer.toString('latin1', 0, ...(await once(socket, 'read')))).toBe('ping');
  expect(hasLostHandle(socket)).toBe(false);
  expect(hasLostHandle(socket.destroy())).toBe(true);
});

test.runIf(KNOWS_HANDLES && process.platform !== 'win32')("this Node still tells a socket's descriptor", async () => {
  const { client, accepted } = await socketPair();
  writeSync(descriptorOf(accepted), 'pong');
  expect(String(await once(client, 'data'))).toBe('pong');
  expect(descriptorOf(accepted.destroy())).toBe(-1);
});

test('a socket without the private handle is served through its stream', async () => {
  const stream = new Duplex({ read() {}, write: (chunk) => stream.emit('sent', String(chunk)) });
  const sockets = new ClientSockets(new EventLoop(expect.unreachable), (transport) => ({
    receive: (block, _start, end) => transport.write(block.bytes, end),
    peerGone() {},
  }));
  sockets.adopt(stream, { kind: 'tcp' });
  const sent = once(stream, 'sent');
  stream.push('echo');
  expect(await sent).toEqual(['echo']);
  sockets.destroyAll();
});
