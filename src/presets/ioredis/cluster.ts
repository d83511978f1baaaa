import type { ClusterNode, Redis } from 'ioredis';
import { queueUntilConnected } from './first-connection.ts';
import { installed } from './installed.ts';
import { seed } from './seed.ts';
import { NODE_SUFFIX } from './servers.ts';

const LAST_SLOT = 16_383;

/** ioredis's cluster client, whose one node is the server at its first address. */
export class Cluster extends installed.Cluster {
  constructor(startupNodes: ClusterNode[], options: ConstructorParameters<typeof installed.Cluster<'legacy'>>[1] = {}) {
    const { data, ...redisOptions } = { data: undefined, ...options.redisOptions };
    const node = Array.isArray(startupNodes) && startupNodes.length > 0 ? nodeFor(startupNodes[0]) : undefined;
    super(node ? [node] : startupNodes, {
      ...options,
      redisOptions,
      dnsLookup: (host, done) => done(null, host),
      useSRVRecords: false,
      natMap: undefined,
      // It would ask for CLUSTER INFO, and the timer of a refresh would keep the process alive.
      enableReadyCheck: false,
      slotsRefreshInterval: undefined,
    });
    queueUntilConnected(this);
    if (data !== undefined)
      seed({ ...node, keyPrefix: this.options.keyPrefix }, data).catch((error) => this.emit('error', error));
  }
}

function nodeFor(address: ClusterNode): { host: string; port?: number } {
  // A client that never connects reads every form of address.
  const { host, port } = new installed(address as string, { lazyConnect: true }).options;
  return { host: host?.endsWith(NODE_SUFFIX) ? host : `${host}${NODE_SUFFIX}`, port };
}

/** A cluster makes its nodes' clients and its subscribers itself, and passes on little more than the host. */
export function isClusterNode({ options }: Redis): boolean {
  return options.host?.endsWith(NODE_SUFFIX) ?? false;
}

/** The server stands alone, so that any keys may share a command, as in ioredis-mock. Its client claims the slots. */
export function claimAllSlots(node: Redis): void {
  const { host, port } = node.options;
  node.sendCommand = (command, stream) => {
    if (command.name !== 'cluster' || String(command.args[0]).toUpperCase() !== 'SLOTS')
      return installed.prototype.sendCommand.call(node, command, stream);
    command.resolve([[0, LAST_SLOT, [host, port]]]);
    return command.promise;
  };
}
