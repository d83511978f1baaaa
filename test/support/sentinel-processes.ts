import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RedisConnection } from '../../src/platform/redis-connection.ts';
import { type Plain, plain } from './replies.ts';
import { type Executable, ServerProcess } from './server-process.ts';

const POLL_MS = 10;
const PATIENCE_MS = 50_000;

export async function eventually(what: string, holds: () => Promise<boolean>): Promise<void> {
  const deadlineMs = Date.now() + PATIENCE_MS;
  while (!(await holds())) {
    if (Date.now() > deadlineMs) throw new Error(`It never became true that ${what}`);
    await sleep(POLL_MS);
  }
}

/** Over a connection of its own, since a failover drops those that are open. A lost one gives an Error. */
export async function ask({ port }: { port: number }, ...command: (string | number)[]): Promise<Plain> {
  const connection = await RedisConnection.open({ port });
  return connection
    .send(command)
    .then(plain, (error: Error) => error)
    .finally(() => connection.close());
}

/** A master called "main", its replicas and their sentinels, each a process of respite or Redis. */
export class SentinelProcesses {
  readonly nodes: ServerProcess[] = [];
  readonly sentinels: ServerProcess[] = [];
  readonly #directory = mkdtempSync(join(tmpdir(), 'respite-'));

  /** The first node is the master. Resolves once everyone knows everyone. */
  async start(nodes: readonly Executable[], sentinels: readonly Executable[], downAfterMs = 1000): Promise<void> {
    for (const executable of nodes) await this.addNode(executable, { master: this.nodes[0] });
    const [master] = this.nodes;
    await this.inSyncWith(master, this.nodes.slice(1));
    for (const executable of sentinels) {
      await this.addSentinel(executable, [
        `sentinel monitor main 127.0.0.1 ${master.port} 2`,
        `sentinel down-after-milliseconds main ${downAfterMs}`,
        'sentinel failover-timeout main 3000',
      ]);
    }
    const counts = `slaves=${nodes.length - 1},sentinels=${sentinels.length}`;
    for (const sentinel of this.sentinels)
      await eventually(counts, async () => String(await ask(sentinel, 'INFO', 'sentinel')).includes(counts));
  }

  async addNode(executable: Executable, { master, port }: { master?: ServerProcess; port?: number }) {
    const role = master ? ['--replicaof', '127.0.0.1', String(master.port)] : [];
    const node = await ServerProcess.start(executable, { port, args: ['--repl-diskless-sync-delay', '0', ...role] });
    this.nodes.push(node);
    return node;
  }

  async addSentinel(executable: Executable, lines: readonly string[]) {
    const configFile = join(this.#directory, `sentinel-${this.sentinels.length}.conf`);
    writeFileSync(configFile, lines.join('\n'));
    const sentinel = await ServerProcess.start(executable, { configFile, args: ['--sentinel'] });
    this.sentinels.push(sentinel);
    return sentinel;
  }

  async inSyncWith(master: ServerProcess, replicas: readonly ServerProcess[]): Promise<void> {
    const inSync = new RegExp(`master_port:${master.port}\\s+master_link_status:up`);
    for (const replica of replicas)
      await eventually('a replica is in sync', async () => inSync.test(String(await ask(replica, 'INFO'))));
  }

  /** Kills the first master, and resolves to the one that every sentinel then names. */
  async killMaster(): Promise<ServerProcess> {
    const [old] = this.nodes;
    await old.stop('SIGKILL');
    const connections = await Promise.all(this.sentinels.map((sentinel) => sentinel.connect()));
    let ports: number[] = [];
    await eventually('all sentinels name one new master', async () => {
      const replies = await Promise.all(
        connections.map((each) => each.call('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', 'main')),
      );
      ports = replies.map((reply) => Number((plain(reply) as string[])[1]));
      return ports.every((port) => port === ports[0] && port !== old.port);
    });
    return this.nodes.find(({ port }) => port === ports[0]) as ServerProcess;
  }

  async stop(): Promise<void> {
    await Promise.all([...this.sentinels, ...this.nodes].map((server) => server.stop('SIGKILL')));
    rmSync(this.#directory, { recursive: true, force: true });
  }
}
