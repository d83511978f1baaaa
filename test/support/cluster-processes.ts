import { setTimeout as sleep } from 'node:timers/promises';
import type { Candidate } from '../../src/cluster/setup/candidate.ts';
import type { Pause } from '../../src/cluster/setup/join.ts';
import type { RedisConnection } from '../../src/platform/redis-connection.ts';
import { freePort, type ServerProcess } from './server-process.ts';

/** A cluster node in a process of its own. */
export interface ClusterProcess extends Candidate {
  readonly server: ServerProcess;
  readonly connection: RedisConnection;
  readonly id: string;
}

/** The directives of one node. A free port may be too high for the bus to be 10000 above it. */
export async function clusterArgs(nodeTimeoutMs = 15_000): Promise<string[]> {
  const bus = `--cluster-port ${await freePort()} --cluster-node-timeout ${nodeTimeoutMs}`;
  return `--cluster-enabled yes ${bus} --repl-diskless-sync-delay 0`.split(' ');
}

export async function asClusterProcess(server: ServerProcess): Promise<ClusterProcess> {
  const connection = await server.connect();
  const call: Candidate['call'] = async (...command) => String((await connection.call(...command)).value);
  const { port } = server;
  return {
    name: `127.0.0.1:${port}`,
    ip: '127.0.0.1',
    port,
    call,
    server,
    connection,
    id: await call('CLUSTER', 'MYID'),
  };
}

/** Waits in small steps, and gives up once a minute and a half has passed. */
export function patience(): Pause {
  const deadlineMs = performance.now() + 90_000;
  return (obstacle) => (performance.now() > deadlineMs ? Promise.reject(new Error(obstacle)) : sleep(20));
}
