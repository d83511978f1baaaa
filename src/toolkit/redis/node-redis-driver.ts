import type { EventEmitter } from 'node:events';
import { ignore } from '../report.ts';
import type { NodeRedisClient } from './clients.ts';
import type { Driver, SendToNode, Word } from './driver.ts';
import { isRedirection } from './failures.ts';

interface NodeRedis extends EventEmitter {
  readonly _keyPrefix?: Word;
  readonly masters: unknown[];
  readonly slots: { readonly master: unknown }[];
  sendCommand(...args: unknown[]): Promise<unknown>;
  nodeClient(node: unknown): Promise<NodeRedis>;
  duplicate?(): NodeRedis;
  connect(): Promise<unknown>;
  subscribe(channel: string, listener: () => void): Promise<unknown>;
  unsubscribe(channel: string, listener: () => void): Promise<unknown>;
  /** Since version 5, in place of `disconnect`. */
  destroy?(): unknown;
  disconnect(): unknown;
}

/** Overrides a client that is set to give Buffers. */
const AS_STRINGS = { typeMapping: {} };
/** Up to version 5, node-redis computes the wrong slot for a key such as `a{}b}`, and ignores the redirection. */
const MISROUTED_KEY = /^[^{]*\{\}[^}]*\}/;

export function nodeRedisDriver(given: NodeRedisClient): Driver {
  const client = given as unknown as NodeRedis;
  const isCluster = 'nodeClient' in given;
  const isSentinel = 'getMasterNode' in given;
  // Unlike ioredis, node-redis leaves the keys of raw commands as they are.
  const keyPrefix = String(client._keyPrefix ?? '');
  const sendToOnly: SendToNode = isSentinel
    ? (command) => client.sendCommand(false, command, AS_STRINGS)
    : (command) => client.sendCommand(command, AS_STRINGS);
  const sendToMaster = async (master: unknown, command: Word[]): Promise<unknown> =>
    (await client.nodeClient(master)).sendCommand(command, AS_STRINGS);
  const sendByKey: Driver['send'] = (key, command) => client.sendCommand(key, false, command, AS_STRINGS);
  const sendBySlot: Driver['send'] = async (key, command) => {
    const slot = Number(await sendByKey(key, ['cluster', 'keyslot', key]));
    return sendToMaster(client.slots[slot].master, command).catch((error) => {
      // The client renews its map of the slots only for a redirection that it sees itself.
      if (isRedirection(error)) return sendByKey(key, command);
      throw error;
    });
  };
  const send: Driver['send'] = (key, command) => {
    if (!isCluster) return sendToOnly(command);
    return MISROUTED_KEY.test(String(key)) ? sendBySlot(key, command) : sendByKey(key, command);
  };
  return {
    isCluster,
    keyPrefix,
    key: (name) => (typeof name === 'string' ? keyPrefix + name : Buffer.concat([Buffer.from(keyPrefix), name])),
    send,
    get: (name) => send(keyPrefix + name, ['get', keyPrefix + name]),
    masters: async () =>
      isCluster ? client.masters.map((master) => (command) => sendToMaster(master, command)) : [sendToOnly],
    listen: (channel, wake) => (isSentinel ? listenShared : listenApart)(client, channel, wake),
  };
}

/** A Sentinel client keeps a connection for subscriptions itself. */
function listenShared(client: NodeRedis, channel: string, wake: () => void): () => void {
  const subscribed = (async () => client.subscribe(channel, wake))().then(wake, ignore);
  return () => void subscribed.then(() => client.unsubscribe(channel, wake)).catch(ignore);
}

function listenApart(client: NodeRedis, channel: string, wake: () => void): () => void {
  const subscriber = client.duplicate?.();
  if (!subscriber) return ignore;
  subscriber.on('error', ignore).on('ready', wake);
  let isEnded = false;
  const destroy = (): Promise<unknown> =>
    (async () => (subscriber.destroy ? subscriber.destroy() : subscriber.disconnect()))().catch(ignore);
  const subscribed = subscriber
    .connect()
    .then(() => (isEnded ? undefined : subscriber.subscribe(channel, wake)))
    .then(wake, ignore);
  return () => {
    isEnded = true;
    destroy();
    // A socket that was still being opened outlives the first call.
    subscribed.then(destroy);
  };
}
