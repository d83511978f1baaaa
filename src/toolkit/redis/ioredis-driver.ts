import type { EventEmitter } from 'node:events';
import { ignore } from '../report.ts';
import type { IoredisClient } from './clients.ts';
import type { Driver, Word } from './driver.ts';

interface Ioredis extends IoredisClient, EventEmitter {
  readonly status: string;
  readonly options: { readonly keyPrefix?: Word; readonly enableAutoPipelining?: boolean };
  sendCommand(...args: unknown[]): unknown;
  get(key: string): Promise<unknown>;
  nodes(role: 'master'): Ioredis[];
  duplicate(): Ioredis;
  connect(): Promise<void>;
  subscribe(channel: string): Promise<unknown>;
  disconnect(): void;
}

export function ioredisDriver(given: IoredisClient): Driver {
  const client = given as Ioredis;
  const sendTo = (node: Ioredis, command: Word[]): Promise<unknown> =>
    node.call(command[0] as string, command.slice(1));
  const direct = client.options.enableAutoPipelining ? withoutAutoPipelining(client) : client;
  return {
    isCluster: client.isCluster ?? false,
    keyPrefix: String(client.options.keyPrefix ?? ''),
    key: (name) => name,
    send: (_key, command) => sendTo(direct, command),
    get: (name) => client.get(name),
    async masters() {
      // A cluster knows its nodes only once it has connected.
      if (client.isCluster && client.status !== 'ready') await direct.call('ping', []);
      return (client.isCluster ? client.nodes('master') : [direct]).map((node) => (command) => sendTo(node, command));
    },
    listen(channel, wake) {
      const subscriber = client.duplicate();
      subscriber.on('error', ignore).on('message', wake);
      subscriber.on('ready', () => subscriber.subscribe(channel).then(wake, ignore));
      if (subscriber.status === 'wait') subscriber.connect().catch(ignore);
      return () => subscriber.disconnect();
    },
  };
}

/**
 * A view of the client whose commands skip its automatic pipelines. Up to ioredis 5.10, and in iovalkey, those choose
 * a cluster node by the first argument, which for a script is its SHA. Older versions also lose the name in a `call`.
 */
function withoutAutoPipelining(client: Ioredis): Ioredis {
  return Object.create(client, {
    options: { value: { ...client.options, enableAutoPipelining: false } },
    sendCommand: { value: (...args: unknown[]) => client.sendCommand(...args) },
  });
}
