import { once } from 'node:events';
import { chmodSync, lstatSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type ListenOptions, type Server, type Socket } from 'node:net';
import { acceptDirectly, descriptorOf } from './socket-handle.ts';
import { errorCode } from './system-error.ts';

/** The system would cut a longer path short without a word. */
const MAX_SOCKET_PATH_BYTES = process.platform === 'linux' ? 107 : 103;

export interface ListenerOptions {
  readonly backlog: number;
  /** Takes each connection, paused unless it is a `DirectSocket`. */
  onSocket(socket: Socket): void;
  /** Asks for a `DirectSocket` where that is possible, and gives the buffer that it reads into. */
  readonly readBuffer?: (() => Uint8Array) | undefined;
  /** Hears of a connection that could not be accepted. */
  onError(error: Error): void;
}

export type PortListener = Pick<Listener, 'port' | 'close'>;

/** One listening socket. */
export class Listener {
  readonly #server: Server;

  private constructor(server: Server) {
    this.#server = server;
  }

  static onPort(host: string, port: number, options: ListenerOptions): Promise<Listener> {
    return Listener.#open({ host, port, ipv6Only: host.includes(':') }, options);
  }

  /** Takes over a socket that is bound already. */
  static onHandle(handle: object, options: ListenerOptions): Promise<Listener> {
    return Listener.#open({ handle }, options);
  }

  /** A `mode` of 0 leaves the permissions to the umask. */
  static async onPath(path: string, mode: number, options: ListenerOptions): Promise<Listener> {
    if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES)
      throw new Error(`The path is longer than ${MAX_SOCKET_PATH_BYTES} bytes`);
    if (await isStaleSocket(path)) rmSync(path);
    const listener = await Listener.#open({ path }, options);
    try {
      if (mode !== 0) chmodSync(path, mode);
    } catch (error) {
      await listener.close();
      throw error;
    }
    return listener;
  }

  static async #open(
    address: ListenOptions | { handle: object },
    { backlog, onSocket, onError, readBuffer }: ListenerOptions,
  ): Promise<Listener> {
    const server = createServer({ pauseOnConnect: true, allowHalfOpen: true, noDelay: true }, onSocket);
    await once(server.listen({ ...address, backlog, exclusive: true }, backlog), 'listening');
    if (readBuffer) acceptDirectly(server, readBuffer);
    return new Listener(server.on('error', onError));
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  get fd(): number {
    return descriptorOf(this.#server);
  }

  /** Frees the address at once, and resolves when the sockets that it still counts have closed too. */
  close(): Promise<void> {
    return new Promise((resolve) => this.#server.close(() => resolve()));
  }
}

/** Only a socket that nobody answers on may be replaced: never another server's, nor an ordinary file. */
async function isStaleSocket(path: string): Promise<boolean> {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSocket()) return false;
  const probe = connect(path);
  try {
    await once(probe, 'connect');
    return false;
  } catch (error) {
    return errorCode(error) === 'ECONNREFUSED';
  } finally {
    probe.destroy();
  }
}
