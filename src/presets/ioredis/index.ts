// `respite/ioredis`: the application's own ioredis, whose clients reach servers in this process and dial nothing.

import type * as ioredis from 'ioredis';
import type { EmbeddedServer } from '../../server/embedding/api.ts';
import { invalidArgument } from '../server-access.ts';
import { Cluster, claimAllSlots, isClusterNode } from './cluster.ts';
import { InProcessConnector } from './connector.ts';
import { queueUntilConnected } from './first-connection.ts';
import { installed } from './installed.ts';
import { seed } from './seed.ts';
import { serverAt } from './servers.ts';

class Redis extends installed {
  static override createClient(...args: unknown[]): Redis {
    return new Redis(...args);
  }

  constructor(...args: unknown[]) {
    super(...(args as []));
    queueUntilConnected(this);
    const options: ioredis.RedisOptions & { data?: unknown } = this.options;
    const { data } = options;
    if (data === undefined) return;
    // A client made from these options must not write it again.
    delete options.data;
    seed(options, data).catch((error) => this.emit('error', error));
  }
}

// ioredis's own would make an instance of its own class.
Object.assign(Redis.prototype, {
  duplicate(this: Redis, override?: ioredis.RedisOptions): Redis {
    return new Redis({ ...this.options, ...override });
  },
});
// Its duplicates are wired by their host, and need only be known for what they are.
Object.defineProperty(Cluster, Symbol.hasInstance, {
  value(this: typeof Cluster, value: unknown): boolean {
    return Function.prototype[Symbol.hasInstance].call(this === Cluster ? installed.Cluster : this, value);
  },
});

/** The server behind a client, for its clock, faults, records and contents. */
function serverOf(client: ioredis.Redis | ioredis.Cluster): Promise<EmbeddedServer> {
  const address = client instanceof Redis ? client.options : Reflect.get(Object(client), 'startupNodes')?.[0];
  return address ? serverAt(address) : Promise.reject(invalidArgument('serverOf takes a client of respite/ioredis'));
}

/** Vitest leaves a mock out of what `node_modules` load, so BullMQ, for one, gets the real class and would dial. */
function isMockedInVitest(): boolean {
  const mocks = Reflect.get(globalThis, '__vitest_mocker__')?.getMockerRegistry?.();
  return Array.from<string>(mocks?.keys?.() ?? []).some((url) => mocks.get(url)?.raw === 'ioredis');
}

// Clients of the real class are left alone, unless a cluster of ours has made them or the mock was meant for them.
const { connect } = installed.prototype;
installed.prototype.connect = function (this: ioredis.Redis, callback) {
  const isWired = Reflect.get(this, 'connector') instanceof InProcessConnector;
  if (!isWired && (isClusterNode(this) || isMockedInVitest() || this instanceof Redis)) {
    Reflect.set(this, 'connector', new InProcessConnector(this));
    if (isClusterNode(this)) claimAllSlots(this);
  }
  return connect.call(this, callback);
};

const ours = { default: Redis, Redis, Cluster, serverOf };
for (const name of new Set([...Object.keys(installed), ...Object.keys(ours)])) {
  const value = Reflect.get(name in ours ? ours : installed, name);
  Object.defineProperty(Redis, name, { value, enumerable: true, writable: true, configurable: true });
}

export default Redis;
