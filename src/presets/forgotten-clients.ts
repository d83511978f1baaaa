import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';

const CHANNEL = 'net.client.socket';

/**
 * Watches the sockets that this process opens, and returns a function that ends those to a server without telling their
 * clients. An application's client is seldom closed by its tests. Told that the server has gone, it would reconnect
 * for ever, which keeps Jest from exiting, or raise an error, which fails a run of Vitest.
 */
export function watchClients(host: string, port: number): () => void {
  const sockets = new Set<Socket>();
  const onSocket = (message: unknown): void => {
    const { socket } = message as { socket: Socket };
    sockets.add(socket.once('close', () => sockets.delete(socket)));
  };
  subscribe(CHANNEL, onSocket);
  return () => {
    unsubscribe(CHANNEL, onSocket);
    for (const socket of sockets)
      if (socket.remotePort === port && socket.remoteAddress === host) socket.removeAllListeners().destroy();
  };
}
