// The servers that every screen is tested on.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { joinCluster } from '../../src/cluster/setup/join.ts';
import { planCluster } from '../../src/cluster/setup/plan.ts';
import { createServer } from '../../src/index.ts';
import { RedisConnection } from '../../src/platform/redis-connection.ts';
import { toPlain } from '../../src/remote/plain-reply.ts';
import { redirectionIn } from '../../src/remote/redirection.ts';
import { asClusterProcess, clusterArgs, patience } from '../support/cluster-processes.ts';
import { freePort, RESPITE, startRedis } from '../support/server-process.ts';
import type { Call } from './page.ts';

export interface Target {
  /** The interface's address. */
  readonly url: string;
  readonly call: Call;
  /** Runs a command on every master. */
  callAll(...command: unknown[]): Promise<unknown>;
  readonly masterCount: number;
  stop(): Promise<unknown>;
}

const PASSWORD = 'p@ss word';
const LOGIN = `:${encodeURIComponent(PASSWORD)}@`;

/** Runs `respite ui`, and gives the address that it prints. */
export async function runUi(...args: string[]) {
  const child = spawn(RESPITE[0], [RESPITE[1], 'ui', '--no-open', ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(child, 'close');
  const [output] = await Promise.race([once(child.stdout, 'data'), ended]);
  const url = /http:\S+/.exec(String(output))?.[0];
  if (!url) throw new Error('respite ui printed no address');
  return { url, stop: () => Promise.all([ended, child.kill()]) };
}

export async function embeddedRespite(): Promise<Target> {
  const server = await createServer({ listen: false, config: { requirepass: PASSWORD } });
  const plain = (reply) =>
    Array.isArray(reply) ? reply.map(plain) : (reply?.toString(Buffer.isBuffer(reply) ? 'latin1' : undefined) ?? null);
  const call = async (...command) => plain(await server.callBuffer(...command));
  return { url: await server.openUi(), call, callAll: call, masterCount: 1, stop: server.close };
}

export async function redisWithTls(): Promise<Target> {
  const dir = mkdtempSync(join(tmpdir(), 'respite-'));
  const [cert, key] = [join(dir, 'own.crt'), join(dir, 'own.key')];
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=own -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const port = await freePort();
  const tlsArgs = [
    '--port',
    '0',
    '--tls-port',
    `${port}`,
    '--tls-cert-file',
    cert,
    '--tls-key-file',
    key,
    '--tls-ca-cert-file',
    cert,
  ];
  const redis = await startRedis({ args: [...tlsArgs, '--requirepass', PASSWORD] });
  const connection = await RedisConnection.open({
    port,
    tls: { ca: readFileSync(cert), cert: readFileSync(cert), key: readFileSync(key) },
  });
  await connection.call('AUTH', PASSWORD);
  const ui = await runUi(`rediss://${LOGIN}127.0.0.1:${port}`, '--cacert', cert, '--cert', cert, '--key', key);
  const call = async (...command) => toPlain(await connection.send(command));
  const stop = () =>
    Promise.all([connection.close(), ui.stop(), redis.stop()]).then(() => rmSync(dir, { recursive: true }));
  return { url: ui.url, call, callAll: call, masterCount: 1, stop };
}

export async function redisCluster(): Promise<Target> {
  const nodes = [];
  while (nodes.length < 3) nodes.push(await asClusterProcess(await startRedis({ args: await clusterArgs() })));
  await joinCluster(
    nodes,
    planCluster(
      nodes.map(({ ip }) => ip),
      0,
    ),
    patience(),
  );
  const callAll = (...command) => Promise.all(nodes.map((node) => node.call(...command)));
  await callAll('CONFIG', 'SET', 'requirepass', PASSWORD);
  const ui = await runUi(`redis://${LOGIN}${nodes[1].name}`);
  const call = async (...command) => {
    const reply = await nodes[0].connection.send(command);
    const owner = nodes.find(({ port }) => port === redirectionIn(reply)?.port);
    return toPlain(owner ? await owner.connection.send(command) : reply);
  };
  const stop = () => Promise.all([ui.stop(), ...nodes.map(({ server }) => server.stop())]);
  return { url: ui.url, call, callAll, masterCount: 3, stop };
}
