import type { Client } from '../../engine/clients/client.ts';
import type { Config } from '../../engine/config/config.ts';
import { tlsCluster } from '../../engine/config/peer-settings.ts';
import type { ClusterNode } from '../bus/node.ts';
import { preferredEndpointType } from '../settings.ts';

/** How clients are told where a node is. */
export class Endpoints {
  readonly #config: Config;

  constructor(config: Config) {
    this.#config = config;
  }

  get type(): typeof preferredEndpointType.default {
    return this.#config.of(preferredEndpointType).value;
  }

  /** Empty tells the client to use the host that it is talking to. */
  hostOf({ address, hostname }: ClusterNode): string {
    if (this.type === 'ip') return address.ip;
    return this.type === 'hostname' ? hostname || '?' : '';
  }

  /** A client is sent to the kind of port that it came by. */
  isTls({ connection }: Client): boolean {
    return connection ? connection.transport.kind === 'tls' : this.#config.of(tlsCluster).value;
  }

  portOf({ address }: ClusterNode, client: Client): number {
    return this.isTls(client) ? address.tlsPort : address.tcpPort;
  }

  redirect(code: 'MOVED' | 'ASK', slot: number, node: ClusterNode, client: Client): string {
    return `${code} ${slot} ${this.hostOf(node)}:${this.portOf(node, client)}`;
  }
}
