// The program of an I/O thread. The build turns it and its imports into one string.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { ClientSockets } from '../client-sockets.ts';
import { EventLoop } from '../event-loop.ts';
import { Listener, type ListenerOptions } from '../listener.ts';
import { duplicateHandle } from '../socket-handle.ts';
import { addressesOf } from '../socket-transport.ts';
import type { Failure, Listening, Report, Request, ThreadData } from './messages.ts';
import { SocketRelay } from './socket-relay.ts';

function serveSockets(port: MessagePort, data: ThreadData): void {
  const report = (message: Report | null): void => port.postMessage(message);
  // An uncaught error ends the thread, and the command thread then stops the server.
  const loop = new EventLoop((error) => {
    throw error;
  });
  const relay = new SocketRelay(data, () => report(null));
  const sockets = new ClientSockets(loop, (transport) => relay.accept(transport));
  const listeners = new Map<number, Listener>();
  let lastRequest = Promise.resolve();

  const options = (backlog: number): ListenerOptions => ({
    backlog,
    readBuffer: sockets.readBuffer,
    onSocket(socket) {
      const idleSeconds = Atomics.load(data.keepAliveSeconds, 0);
      if (idleSeconds > 0) socket.setKeepAlive(true, idleSeconds * 1000);
      sockets.adopt(socket, addressesOf(socket, 'tcp'));
    },
    onError: (error) => report({ type: 'acceptFailed', failure: failureOf(error) }),
  });

  async function carryOut(request: Request): Promise<Listening | undefined> {
    if (request.type === 'stop') {
      // The last replies leave first.
      relay.link.poll();
      loop.close();
      sockets.destroyAll();
    } else if (request.type === 'unlisten') {
      // The address is free at once, and the listener's clients may stay for ever.
      void listeners.get(request.listener)?.close();
      listeners.delete(request.listener);
    } else {
      const listener = await (request.type === 'listen'
        ? Listener.onPort(request.host, request.port, options(request.backlog))
        : Listener.onHandle(await duplicateHandle(request.fd), options(request.backlog)));
      listeners.set(request.listener, listener);
      return { port: listener.port, fd: listener.fd };
    }
  }

  port.on('message', (request: Request | null) => {
    if (!request) return relay.link.poll();
    lastRequest = lastRequest
      .then(() => carryOut(request))
      .then(
        (listening) => report({ type: 'done', listening }),
        (error) => report({ type: 'failed', failure: failureOf(error) }),
      );
  });
}

function failureOf({ message, code, errno }: NodeJS.ErrnoException): Failure {
  return { message, code, errno };
}

serveSockets(parentPort as MessagePort, workerData);
