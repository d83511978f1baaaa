import type { Socket } from 'node:net';
import type { Config } from '../engine/config/config.ts';
import { port, tlsCluster, tlsPort } from '../engine/config/peer-settings.ts';
import { ConfigError } from '../engine/config/setting-types.ts';
import type { Engine } from '../engine/engine.ts';
import type { Log } from '../engine/host.ts';
import { ClientSockets } from '../platform/client-sockets.ts';
import type { EventLoop } from '../platform/event-loop.ts';
import type { HttpSockets } from '../platform/http-sockets.ts';
import { ioThreads } from '../platform/io-threads/settings.ts';
import { ThreadPool } from '../platform/io-threads/thread-pool.ts';
import { Listener, type ListenerOptions, type PortListener } from '../platform/listener.ts';
import { addressesOf } from '../platform/socket-transport.ts';
import { describeSystemError, errorCode } from '../platform/system-error.ts';
import { certifiedNames, createTlsAcceptor, type TlsAcceptor } from '../platform/tls-acceptor.ts';
import { apiError, withCode } from './api-error.ts';
import { inDirectory } from './directory.ts';
import { EncryptedSockets } from './encrypted-sockets.ts';
import { MetricsEndpoint, type MetricsParts } from './metrics/endpoint.ts';
import { bind, hostOf, metricsPort, tcpBacklog, tcpKeepalive, unixsocket, unixsocketperm } from './network-settings.ts';
import { PeerSockets } from './peer-sockets.ts';
import { RestEndpoint, type RestParts } from './rest/endpoint.ts';
import { restBind, restPort, restToken } from './rest/settings.ts';
import { HANDSHAKE_SETTINGS, readTlsOptions } from './tls-settings.ts';

interface Endpoint {
  readonly kind: 'tcp' | 'tls' | 'peer' | 'metrics' | 'rest';
  /** Who takes the connections of other servers. */
  readonly peers?: PeerSockets;
  /** As `bind` spells it. */
  readonly address: string;
  readonly port: number;
}

/** An address that is being listened on. */
export interface OpenPort {
  readonly kind: Endpoint['kind'];
  readonly host: string;
  readonly port: number;
}

const UNSUPPORTED_FAMILY = ['EAFNOSUPPORT', 'EPROTONOSUPPORT', 'ENOPROTOOPT', 'ESOCKTNOSUPPORT'];

function keyOf({ kind, address, port }: Endpoint): string {
  return `${kind} ${hostOf(address)} ${port}`;
}

/** The sockets that a server listens on, kept in step with its settings. */
export class Network {
  readonly #config: Config;
  readonly #sockets: ClientSockets;
  /** If there are I/O threads, they have the plain TCP listeners and their clients. */
  readonly #threads: ThreadPool | undefined;
  readonly #peers: readonly PeerSockets[];
  readonly #http: Partial<Record<'metrics' | 'rest', HttpSockets>> = {};
  readonly #createHttp: (kind: 'metrics' | 'rest') => HttpSockets;
  readonly #log: Log;
  readonly #listeners = new Map<string, OpenPort & { readonly listener: PortListener }>();
  readonly #encrypted: EncryptedSockets;
  #unixListener: Listener | undefined;
  #acceptTls: TlsAcceptor | undefined;
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor(
    config: Config,
    loop: EventLoop,
    parts: MetricsParts & RestParts & Pick<Engine, 'connections' | 'log' | 'peerPorts'>,
  ) {
    const { connections, log, peerPorts } = parts;
    const accept = connections.accept.bind(connections);
    const threadCount = config.of(ioThreads).value - 1;
    this.#config = config;
    this.#sockets = new ClientSockets(loop, accept);
    this.#encrypted = new EncryptedSockets(connections);
    this.#peers = peerPorts.map((peerPort) => new PeerSockets(peerPort, loop));
    this.#createHttp = (kind) => new (kind === 'rest' ? RestEndpoint : MetricsEndpoint)(parts, loop).sockets;
    this.#log = log;
    if (threadCount > 0) {
      const { stats } = connections;
      this.#threads = new ThreadPool(threadCount, { loop, stats, accept, onAcceptError: this.#onAcceptError });
      config.of(tcpKeepalive).bind(this.#threads, 'keepAliveSeconds');
    }
    const listenOnPort = (): Promise<void> =>
      this.#change(this.#listenOnPorts(), 'Unable to listen on this port. Check server logs.');
    const reloadTls = (): Promise<void> =>
      this.#change(this.#loadTls(), 'Unable to update TLS configuration. Check server logs.');
    for (const spec of [restPort, restToken]) config.of<unknown>(spec).onChange(this.#requireRestToken);
    for (const spec of [port, metricsPort, restPort, restBind]) config.of<unknown>(spec).onChange(listenOnPort);
    config.of(bind).onChange(() => this.#change(this.#listenOnPorts(), 'Failed to bind to specified addresses.'));
    for (const spec of [tlsPort, tlsCluster, ...HANDSHAKE_SETTINGS]) config.of(spec).onChange(reloadTls);
    for (const spec of [tlsPort, tlsCluster]) config.of<unknown>(spec).onChange(listenOnPort);
  }

  get openPorts(): OpenPort[] {
    return [...this.#listeners.values()];
  }

  /** The kinds of connection that can be made now. */
  get kinds(): string[] {
    const kinds = new Set<string>(Array.from(this.#listeners.values(), ({ kind }) => kind));
    return ['tcp', 'unix', 'tls'].filter((kind) => (kind === 'unix' ? this.#unixListener : kinds.has(kind)));
  }

  /** With `picksPort`, a `port` of 0 stands for a free one instead of none, and likewise for `rest-port`. */
  async listen(picksPort: boolean, picksRestPort = false): Promise<void> {
    this.#requireRestToken();
    const [restAddress] = this.#config.of(restBind).value;
    if (picksRestPort && restAddress)
      this.#config.of(restPort).value ||=
        (await this.#open({ kind: 'rest', address: restAddress, port: 0 }))?.port ?? 0;
    const [address] = this.#config.of(bind).value;
    if (picksPort && this.#config.of(port).value === 0 && address) {
      this.#config.of(port).value = (await this.#open({ kind: 'tcp', address, port: 0 }))?.port ?? 0;
      for (const peers of this.#peers)
        peers.port.setting.value ||= (await this.#open({ kind: 'peer', peers, address, port: 0 }))?.port ?? 0;
    }
    await this.#loadTls();
    await this.#listenOnPorts();
    await this.#listenOnPath();
    if (this.kinds.length === 0)
      throw apiError('RESPITE_INVALID_CONFIG', 'Configured to not listen anywhere, exiting.');
  }

  /** Refuses new connections at once, and resolves when the old ones have ended. */
  async stopListening(): Promise<void> {
    const listeners = [...Array.from(this.#listeners.values(), ({ listener }) => listener), this.#unixListener];
    await Promise.all(listeners.map((listener) => listener?.close()));
  }

  async close(): Promise<void> {
    await this.#lastChange;
    for (const sockets of [this.#sockets, ...Object.values(this.#http), ...this.#peers, this.#encrypted])
      sockets.destroyAll();
    await this.stopListening();
    await this.#threads?.stop();
  }

  #change(change: Promise<void>, refusal: string): Promise<void> {
    this.#lastChange = change.catch((error: Error) => this.#log('warning', error.message));
    return change.catch(() => Promise.reject(new ConfigError(refusal)));
  }

  readonly #requireRestToken = (): void => {
    if (this.#config.of(restPort).value !== 0 && this.#config.of(restToken).value === '')
      throw withCode(
        'RESPITE_INVALID_CONFIG',
        new ConfigError('rest-port needs a rest-token: the secret that every request must carry'),
      );
  };

  async #loadTls(): Promise<void> {
    try {
      for (const peers of this.#peers) await peers.loadTls(this.#config, this.#log);
      if (this.#config.of(tlsPort).value === 0) return;
      this.#acceptTls = await createTlsAcceptor(readTlsOptions(this.#config), {
        onSecured: (socket) => {
          this.#encrypted.secured(socket);
          this.#sockets.adopt(socket, { ...addressesOf(socket, 'tls'), certificate: certifiedNames(socket) });
        },
        onFailure: (cause) => this.#log('verbose', `Error accepting a client connection: ${cause}`),
      });
    } catch (cause) {
      throw new Error(`Failed to configure TLS. ${describeSystemError(cause)}`, { cause });
    }
  }

  /** Listeners that are still wanted stay open. The others close first, since they may hold a wanted address. */
  async #listenOnPorts(): Promise<void> {
    const config = this.#config;
    const ports = [
      { kind: 'tcp', port: config.of(port).value },
      { kind: 'tls', port: config.of(tlsPort).value },
      { kind: 'metrics', port: config.of(metricsPort).value },
      { kind: 'rest', port: config.of(restPort).value },
      ...this.#peers.map((peers) => ({ kind: 'peer', peers, port: peers.port.port() }) as const),
    ] as const;
    const wanted = ports.flatMap((each) =>
      each.port === 0
        ? []
        : config.of(each.kind === 'rest' ? restBind : bind).value.map((address) => ({ ...each, address })),
    );
    for (const [key, { kind, listener }] of this.#listeners) {
      if (wanted.some((endpoint) => keyOf(endpoint) === key)) continue;
      this.#listeners.delete(key);
      const closed = listener.close();
      // A thread takes a moment to free the address. Any other listener frees it at once, but then waits for its clients.
      if (kind === 'tcp' && this.#threads) await closed;
    }
    for (const endpoint of wanted) if (!this.#listeners.has(keyOf(endpoint))) await this.#open(endpoint);
  }

  async #open(endpoint: Endpoint): Promise<PortListener | undefined> {
    const { kind, address, port } = endpoint;
    try {
      if (kind === 'metrics' || kind === 'rest') {
        this.#http[kind] ??= this.#createHttp(kind);
        await this.#http[kind].prepare();
      }
      const options = this.#options(kind, (socket) => this.#accept(socket, endpoint));
      const listener = await (kind === 'tcp' && this.#threads
        ? this.#threads.listen(hostOf(address), port, options.backlog)
        : Listener.onPort(hostOf(address), port, options));
      this.#listeners.set(keyOf({ ...endpoint, port: listener.port }), {
        kind,
        host: hostOf(address),
        port: listener.port,
        listener,
      });
      return listener;
    } catch (cause) {
      const code = errorCode(cause) ?? '';
      if (UNSUPPORTED_FAMILY.includes(code) || (code === 'EADDRNOTAVAIL' && address.startsWith('-'))) return undefined;
      const problem = `${hostOf(address)}: ${describeSystemError(cause)}`;
      throw apiError(
        code === 'EADDRINUSE' ? 'RESPITE_PORT_IN_USE' : 'RESPITE_START_FAILED',
        `Failed listening on port ${port} (${kind}) at ${problem}`,
        { cause },
      );
    }
  }

  #accept(socket: Socket, { kind, peers }: Endpoint): void {
    const idleSeconds = this.#config.of(tcpKeepalive).value;
    if (idleSeconds > 0) socket.setKeepAlive(true, idleSeconds * 1000);
    if (peers) return peers.accept(socket);
    if (kind === 'metrics' || kind === 'rest') return this.#http[kind]?.accept(socket);
    if (kind === 'tcp') return this.#sockets.adopt(socket, addressesOf(socket, kind));
    if (!this.#acceptTls) return void socket.destroy();
    if (this.#encrypted.admit(socket)) this.#acceptTls(socket);
  }

  async #listenOnPath(): Promise<void> {
    const name = this.#config.of(unixsocket).value;
    if (name === '') return;
    const path = inDirectory(this.#config, name);
    const address = `${unixsocket.type.format(name)}:0`;
    const addresses = { kind: 'unix', remoteAddress: address, localAddress: address, isLocal: true } as const;
    try {
      const options = this.#options('unix', (socket) => this.#sockets.adopt(socket, addresses));
      this.#unixListener = await Listener.onPath(path, this.#config.of(unixsocketperm).value, options);
    } catch (cause) {
      throw new Error(`Failed opening Unix socket ${path}: ${describeSystemError(cause)}`, { cause });
    }
  }

  #options(kind: Endpoint['kind'] | 'unix', onSocket: (socket: Socket) => void): ListenerOptions {
    const readBuffer = kind === 'tcp' || kind === 'unix' ? this.#sockets.readBuffer : undefined;
    return { backlog: this.#config.of(tcpBacklog).value, readBuffer, onSocket, onError: this.#onAcceptError };
  }

  readonly #onAcceptError = (error: Error): void =>
    this.#log('warning', `Accepting client connection: ${describeSystemError(error)}`);
}
