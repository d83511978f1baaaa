import type { EventEmitter } from 'node:events';
import { ignore } from '../report.ts';
import type { IoredisClient } from './clients.ts';
import type { Driver, Word } from './driver.ts';

interface Ioredis extends IoredisClient, EventEmitter {
  readonly status: string;
  readonly options: { readonly keyPrefix?: Word };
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
  return {
    isCluster: client.isCluster,
    keyPrefix: String(client.options.keyPrefix ?? ''),
    key: (name) => name,
    send: (_key, command) => sendTo(client, command),
    get: (name) => client.get(name),
    async masters() {
      // A cluster knows its nodes only once it has connected.
      if (client.isCluster && client.status !== 'ready') await client.call('ping', []);
      return (client.isCluster ? client.nodes('master') : [client]).map((node) => (command) => sendTo(node, command));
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
