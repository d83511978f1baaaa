import { port, tlsPort } from '../../engine/config/peer-settings.ts';
import type { SettingSpec } from '../../engine/config/setting.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import type { Engine } from '../../engine/engine.ts';
import type { LinkListener } from '../../engine/host.ts';
import { freePort, listen } from '../../platform/browser/loopback.ts';
import { LOOPBACK, type MemoryLink } from '../../platform/browser/memory-link.ts';
import type { EventLoop } from '../../platform/event-loop.ts';
import { ioThreads } from '../../platform/io-threads/settings.ts';
import { Block } from '../../protocol/block.ts';
import { apiError, withCode } from '../api-error.ts';
import type { HostNetwork } from '../host.ts';
import type { OpenPort } from '../network.ts';
import { metricsPort, unixsocket } from '../network-settings.ts';
import { restPort } from '../rest/settings.ts';

const SOCKET_SETTINGS: readonly SettingSpec[] = [tlsPort, unixsocket, metricsPort, restPort, ioThreads];

/** A server's ports on the page's own network, where only the other servers of that page reach them. */
export class LoopbackNetwork implements HostNetwork {
  readonly #engine: Engine;
  readonly #loop: EventLoop;
  readonly #links = new Set<MemoryLink>();
  #listeners: (OpenPort & { readonly stop: () => void })[] = [];

  constructor(engine: Engine, loop: EventLoop) {
    this.#engine = engine;
    this.#loop = loop;
    for (const spec of SOCKET_SETTINGS) engine.config.of(spec).onChange(this.#refuseSockets);
    engine.config.of(port).onChange(() => this.#listenOnPorts());
  }

  get kinds(): string[] {
    return this.#listeners.length > 0 ? ['in this page'] : [];
  }

  get openPorts(): OpenPort[] {
    return this.#listeners;
  }

  async listen(picksPort: boolean, picksRestPort?: boolean): Promise<void> {
    const { config, peerPorts } = this.#engine;
    if (picksRestPort) throw apiError('RESPITE_UNAVAILABLE', 'rest needs a socket, which a browser does not have');
    this.#refuseSockets();
    if (picksPort && config.of(port).value === 0)
      for (const setting of [config.of(port), ...peerPorts.map((peer) => peer.setting)]) setting.value ||= freePort();
    this.#listenOnPorts();
  }

  async stopListening(): Promise<void> {
    for (const { stop } of this.#listeners.splice(0)) stop();
  }

  async close(): Promise<void> {
    await this.stopListening();
    for (const link of this.#links) link.destroy();
  }

  readonly #refuseSockets = (): void => {
    const wanted = SOCKET_SETTINGS.find((spec) => this.#engine.config.of(spec).value !== spec.default);
    if (wanted) throw new ConfigError(`${wanted.name} needs a socket, which a browser does not have`);
  };

  #listenOnPorts(): void {
    void this.stopListening();
    this.#open('tcp', this.#engine.config.of(port).value, (link) => this.#acceptClient(link));
    for (const peer of this.#engine.peerPorts) this.#open('peer', peer.port(), (link) => peer.accept(link));
  }

  #open(kind: OpenPort['kind'], number: number, accept: (link: MemoryLink) => LinkListener): void {
    if (number === 0) return;
    const stop = listen(number, (link) => {
      this.#links.add(link);
      this.#loop.run(() => link.attach(this.#loop, accept(link), () => this.#links.delete(link)));
    });
    if (!stop)
      throw withCode(
        'RESPITE_PORT_IN_USE',
        new ConfigError(`Failed listening on port ${number}: Address already in use`),
      );
    this.#listeners.push({ kind, host: LOOPBACK, port: number, stop });
  }

  #acceptClient(link: MemoryLink): LinkListener {
    const connection = this.#engine.connections.accept(link);
    return {
      data: (bytes) => connection.receive(new Block(bytes), 0, bytes.length),
      drained: () => connection.drained(),
      closed: () => connection.peerGone(),
    };
  }
}
