import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { connect as connectTls } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import type { ServerOptions } from '../../src/index.ts';
import { createServer } from '../support/embedded-server.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { freePort } from '../support/server-process.ts';

const PATIENCE = { timeout: 30_000 };

async function startNode({ config, ...options }: ServerOptions = {}) {
  const server = await createServer({ ...options, config: { 'cluster-enabled': true, ...config } });
  onTestFinished(server.close);
  const [, busPort] = (await server.call('CONFIG', 'GET', 'cluster-port')) as string[];
  return { server, busPort: Number(busPort) };
}

/** Two nodes that have met, of which the first has every slot. */
async function startPair(optionsFor: () => Promise<ServerOptions> = async () => ({})) {
  const [first, second] = [await startNode(await optionsFor()), await startNode(await optionsFor())];
  await first.server.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
  await first.server.call('CLUSTER', 'MEET', '127.0.0.1', second.server.port, second.busPort);
  await expect.poll(() => second.server.call('CLUSTER', 'INFO'), PATIENCE).toContain('cluster_state:ok');
  return [first, second];
}

test('embedded nodes pick free bus ports, and form a cluster without a disk', async () => {
  const [first, second] = await startPair();
  await expect(second.server.call('GET', 'foo')).rejects.toThrow(`MOVED 12182 127.0.0.1:${first.server.port}`);
});

test.skipIf(process.platform !== 'linux')('the bus listens only where bind says', async () => {
  const { server, busPort } = await startNode();
  const reaches = async (host: string) => {
    const socket = connect(busPort, host);
    return once(socket, 'connect')
      .then(
        () => true,
        () => false,
      )
      .finally(() => socket.destroy());
  };
  expect([await reaches('127.0.0.1'), await reaches('127.0.0.2')]).toEqual([true, false]);
  await server.call('CONFIG', 'SET', 'bind', '127.0.0.2');
  expect([await reaches('127.0.0.1'), await reaches('127.0.0.2')]).toEqual([false, true]);
});

test('a node does not start on a nodes.conf that is in use or damaged, nor as a replica by directive', async () => {
  const dir = scratchDirectory();
  const config = { appendonly: false, save: '' };
  const { server } = await startNode({ dir, config });
  await expect(startNode({ dir, config })).rejects.toThrow(/Another server is using .*nodes\.conf/);
  await server.close();
  writeFileSync(join(dir, 'nodes.conf'), 'nonsense\n');
  await expect(startNode({ dir, config })).rejects.toThrow(/corrupted cluster config file .*invalid line "nonsense"/);
  await expect(startNode({ config: { replicaof: `127.0.0.1 ${server.port}` } })).rejects.toThrow(
    /not allowed in cluster mode/,
  );
});

test.skipIf(spawnSync('openssl', ['version']).status !== 0)(
  'with tls-cluster, nodes must show a certificate even if clients need not (needs openssl)',
  async () => {
    const dir = scratchDirectory();
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out crt -subj /CN=localhost';
    execFileSync('openssl', request.split(' '), { cwd: dir, stdio: 'ignore' });
    const [crt, key] = [join(dir, 'crt'), join(dir, 'key')];
    const tls = { 'tls-cert-file': crt, 'tls-key-file': key, 'tls-ca-cert-file': crt, 'tls-auth-clients': 'no' };
    const [first, second] = await startPair(async () => ({
      config: { ...tls, 'tls-cluster': true, 'tls-port': await freePort() },
    }));
    await expect(second.server.call('GET', 'foo')).rejects.toThrow(`MOVED 12182 127.0.0.1:${first.server.port}`);

    const stranger = connectTls({
      host: '127.0.0.1',
      port: first.busPort,
      ca: readFileSync(crt),
      servername: 'localhost',
    });
    await expect(once(stranger.resume(), 'close')).rejects.toThrow(/certificate required/);
  },
);
