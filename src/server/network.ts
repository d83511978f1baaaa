import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import type { Config } from '../engine/config/config.ts';
import { setting } from '../engine/config/setting.ts';
import { integer, path, text } from '../engine/config/setting-types.ts';
import type { ClientSockets } from '../platform/client-sockets.ts';
import { addressesOf } from '../platform/socket-transport.ts';

export const port = setting({
  name: 'port',
  summary: 'The TCP port.',
  type: integer(0, 65_535),
  default: 6379,
  changes: 'never',
});
export const bind = setting({
  name: 'bind',
  summary: 'The address to listen on.',
  type: text,
  default: '127.0.0.1',
  changes: 'never',
});
export const unixsocket = setting({
  name: 'unixsocket',
  summary: 'A Unix socket to listen on.',
  type: path,
  default: '',
  changes: 'never',
});

export const NETWORK_SETTINGS = [port, bind, unixsocket];

/** The sockets that a server listens on. */
export class Network {
  readonly #config: Config;
  readonly #sockets: ClientSockets;
  readonly #listeners: Server[] = [];

  constructor(config: Config, sockets: ClientSockets) {
    this.#config = config;
    this.#sockets = sockets;
  }

  async listen(): Promise<void> {
    const options = { pauseOnConnect: true, allowHalfOpen: true, noDelay: true };
    const tcp = createServer(options, (socket) => this.#sockets.adopt(socket, addressesOf(socket, 'tcp')));
    this.#listeners.push(tcp);
    await once(tcp.listen(this.#config.of(port).value, this.#config.of(bind).value), 'listening');
    this.#config.of(port).value = (tcp.address() as AddressInfo).port;

    const socketPath = this.#config.of(unixsocket).value;
    if (socketPath === '') return;
    const address = `${socketPath}:0`;
    const addresses = { kind: 'unix', remoteAddress: address, localAddress: address, isLocal: true } as const;
    const unix = createServer(options, (socket) => this.#sockets.adopt(socket, addresses));
    this.#listeners.push(unix);
    await once(unix.listen(socketPath), 'listening');
  }

  async close(): Promise<void> {
    this.#sockets.destroyAll();
    await Promise.all(this.#listeners.map((listener) => new Promise((resolve) => listener.close(resolve))));
  }
}
