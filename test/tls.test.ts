import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { ServerOptions } from '../src/index.ts';
import { RedisConnection } from '../src/platform/redis-connection.ts';
import { createServer } from './support/embedded-server.ts';
import { scratchDirectory } from './support/scratch-directory.ts';
import { ask, eventually, SentinelProcesses } from './support/sentinel-processes.ts';
import { freePort, RESPITE } from './support/server-process.ts';

/** A server that shows the certificate "server" and trusts "client". Both are self-signed, as is "stranger". */
async function tlsServer(config: ServerOptions['config'] = {}) {
  const [dir, port] = [scratchDirectory(), await freePort()];
  for (const name of ['server', 'client', 'stranger']) {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout ${name}.key`;
    const request = `req -x509 ${key} -out ${name}.crt -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1,URI:app://${name}`;
    execFileSync('openssl', request.split(' '), { cwd: dir, stdio: 'ignore' });
  }
  const files = { 'tls-cert-file': 'server.crt', 'tls-key-file': 'server.key', 'tls-ca-cert-file': 'client.crt' };
  const server = await createServer({ dir, config: { 'tls-port': port, ...files, ...config } });
  onTestFinished(server.close);
  const read = (name: string) => readFileSync(join(dir, name));
  const echo = async (identity?: string, options: ConnectionOptions = {}, text = 'hi') => {
    const own = identity ? { cert: read(`${identity}.crt`), key: read(`${identity}.key`) } : {};
    const connection = await RedisConnection.open({ port, tls: { ca: read('server.crt'), ...own, ...options } });
    return String((await connection.call('ECHO', text).finally(() => connection.close())).value);
  };
  return { server, echo, read, dir, port };
}

describe.skipIf(spawnSync('openssl', ['version']).status !== 0)('TLS (needs openssl)', () => {
  test('by default only a client with a trusted certificate is served', async () => {
    const { echo } = await tlsServer();
    const long = 'x'.repeat(1_000_000);
    expect((await echo('client', {}, long)) === long).toBe(true);
    await expect(echo()).rejects.toThrow();
    await expect(echo('stranger')).rejects.toThrow();
  });

  test('sockets that never shake hands count towards maxclients, until they time out', async () => {
    const { echo, port, server } = await tlsServer({ maxclients: 3 });
    const closings = Array.from({ length: 5 }, () => once(connect(port, '127.0.0.1').resume(), 'close'));
    await Promise.race(closings);
    await expect(echo('client')).rejects.toThrow();
    expect(await server.call('INFO', 'stats')).toMatch(/rejected_connections:[3-9]/);
    await Promise.all(closings);
    for (let i = 0; i < 5; i++) await expect.poll(() => echo('client')).toBe('hi');
  });

  test('an optional certificate may be missing, but not wrong', async () => {
    const { echo, server } = await tlsServer({ 'tls-auth-clients': 'optional' });
    expect(await echo()).toBe('hi');
    await expect(echo('stranger')).rejects.toThrow();
    await server.call('CONFIG', 'SET', 'tls-auth-clients', 'no');
    expect(await echo('stranger')).toBe('hi');
  });

  test('a certificate logs its client in as the user that it names, if that user is on', async () => {
    const { echo, server } = await tlsServer({ 'tls-auth-clients-user': 'cn', requirepass: 'secret' });
    await server.call('ACL', 'SETUSER', 'client', 'off', '+echo');
    await expect(echo('client')).rejects.toThrow('NOAUTH');
    expect(await server.call('INFO', 'stats')).toContain('acl_access_denied_tls_cert:1');
    await server.call('ACL', 'SETUSER', 'client', 'on');
    expect(await echo('client')).toBe('hi');
    await server.call('CONFIG', 'SET', 'tls-auth-clients-user', 'URI');
    await expect(echo('client')).rejects.toThrow('NOAUTH');
    await server.call('ACL', 'SETUSER', 'app://client', 'on', '+echo');
    expect(await echo('client')).toBe('hi');
  });

  test('a key and its certificate change together, and a mismatch changes nothing', async () => {
    const { echo, server, read } = await tlsServer();
    await expect(server.call('CONFIG', 'SET', 'tls-key-file', 'stranger.key')).rejects.toThrow('Unable to update TLS');
    expect(await echo('client')).toBe('hi');
    await server.call('CONFIG', 'SET', 'tls-key-file', 'stranger.key', 'tls-cert-file', 'stranger.crt');
    expect(await echo('client', { ca: read('stranger.crt') })).toBe('hi');
  });

  test('a sentinel shows its client certificate, and talks only to a master that it trusts', async () => {
    const { server, dir } = await tlsServer();
    const all = new SentinelProcesses();
    onTestFinished(() => all.stop());
    const [, tlsPort] = (await server.call('CONFIG', 'GET', 'tls-port')) as string[];
    const watcher = (trusted: string) =>
      all.addSentinel(RESPITE, [
        ...['loglevel debug', 'tls-replication yes', `tls-ca-cert-file ${dir}/${trusted}.crt`],
        ...[`tls-client-cert-file ${dir}/client.crt`, `tls-client-key-file ${dir}/client.key`],
        `sentinel monitor main 127.0.0.1 ${tlsPort} 1`,
      ]);
    const hasInfo = async (sentinel: { port: number }) =>
      String(await ask(sentinel, 'SENTINEL', 'INFO-CACHE', 'main')).includes('role:master');
    const [trusting, wary] = [await watcher('server'), await watcher('stranger')];
    await eventually('the master has answered', () => hasInfo(trusting));
    await wary.waitForLog(/Lost the connection .* certificate/);
    expect(await hasInfo(wary)).toBe(false);
  });

  test('authorities may come from a hashed directory', async () => {
    const { echo, server, dir } = await tlsServer();
    execFileSync('openssl', ['rehash', dir], { stdio: 'ignore' });
    await server.call('CONFIG', 'SET', 'tls-ca-cert-file', '', 'tls-ca-cert-dir', dir);
    expect(await echo('stranger')).toBe('hi');
  });

  test('protocols and ciphers limit what a client may use', async () => {
    const { echo, server } = await tlsServer({ 'tls-protocols': 'TLSv1.3' });
    await expect(echo('client', { maxVersion: 'TLSv1.2' })).rejects.toThrow();
    await server.call('CONFIG', 'SET', 'tls-protocols', 'TLSv1.2', 'tls-ciphers', 'ECDHE-ECDSA-AES128-GCM-SHA256');
    expect(await echo('client')).toBe('hi');
    await expect(echo('client', { ciphers: 'ECDHE-ECDSA-AES256-GCM-SHA384' })).rejects.toThrow();
  });

  test('a missing file or authority stops the start-up', async () => {
    await expect(tlsServer({ 'tls-key-file': 'nope' })).rejects.toThrow(/nope: No such file or directory/);
    await expect(tlsServer({ 'tls-ca-cert-file': '' })).rejects.toThrow('Either tls-ca-cert-file or tls-ca-cert-dir');
  });
});
