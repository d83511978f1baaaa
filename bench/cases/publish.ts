import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { encodeCommand } from '../../src/protocol/encode-command.ts';
import type { LoadCase } from '../case.ts';
import { benchmark, VALUE } from '../load.ts';

const SUBSCRIBERS = 100;
const MESSAGE_BYTES = encodeCommand(['message', 'news', VALUE]).length;
const DELIVERY_TIMEOUT_MS = 60_000;
const publish = benchmark(['PUBLISH', 'news', VALUE], { requests: 40_000 });

/** A subscriber only counts bytes, so that it takes as little of the machine as it can. */
async function subscribe(port: number): Promise<{ socket: Socket; confirmationBytes: number }> {
  const socket = connect(port, '127.0.0.1');
  socket.write(encodeCommand(['SUBSCRIBE', 'news']));
  const [confirmation] = await once(socket, 'data');
  if (String(confirmation).startsWith('-')) throw new Error(String(confirmation));
  return { socket: socket.resume(), confirmationBytes: socket.bytesRead };
}

export const publishCase: LoadCase = {
  name: 'publish-100',
  async load(target) {
    const subscribers = await Promise.all(Array.from({ length: SUBSCRIBERS }, () => subscribe(target.server.port)));
    try {
      const load = await publish(target);
      const signal = AbortSignal.timeout(DELIVERY_TIMEOUT_MS);
      for (const { socket, confirmationBytes } of subscribers) {
        while (socket.bytesRead < confirmationBytes + load.operations * MESSAGE_BYTES)
          await once(socket, 'data', { signal });
      }
      return load;
    } finally {
      for (const { socket } of subscribers) socket.destroy();
    }
  },
};
