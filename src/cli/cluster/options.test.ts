import { expect, test } from 'vitest';
import { scratchDirectory } from '../../../test/support/scratch-directory.ts';
import { parseCreateOptions, parseStartOptions, parseStatusOptions } from './options.ts';

test('nodes are host:port, with an IPv6 address in brackets or bare', () => {
  expect(
    parseCreateOptions(['localhost:1', '--replicas', '2', '[::1]:2', '::1:3'], { REDISCLI_AUTH: 'word' }),
  ).toMatchObject({
    addresses: [
      { host: 'localhost', port: 1 },
      { host: '::1', port: 2 },
      { host: '::1', port: 3 },
    ],
    replicas: 2,
    access: { password: 'word', timeoutMs: 60_000 },
  });
});

test.each([
  ['--masters 0', "Invalid number of masters: '0'"],
  ['--replicas one', "Invalid number of replicas: 'one'"],
  ['--nodes 3', "Unknown option '--nodes'"],
  ['-- --port 1', '--port is set for each node'],
  ['-- redis.conf', "Expected a --directive after --, and got 'redis.conf'"],
])('start %s is refused', (line, error) => {
  expect(() => parseStartOptions(line.split(' '), {})).toThrow(error);
});

test('status asks the nodes that are named, or those of a local cluster', () => {
  const dir = scratchDirectory({ 'cluster.json': JSON.stringify({ masters: 2, replicas: 0, port: 7101 }) });
  expect(parseStatusOptions(['--dir', dir], {})).toMatchObject([
    { endpoint: { port: 7101 } },
    { endpoint: { port: 7102 } },
  ]);
  expect(parseStatusOptions(['-a', 'pw', 'a:1', 'rediss://b:2'], {})).toMatchObject([
    { endpoint: { host: 'a', port: 1, tls: undefined }, password: 'pw' },
    { endpoint: { host: 'b', port: 2, tls: { rejectUnauthorized: true } }, password: 'pw' },
  ]);
  expect(parseStatusOptions(['-h', 'a', '-p', '1'], {})).toMatchObject([{ endpoint: { host: 'a', port: 1 } }]);
  expect(() => parseStatusOptions(['--dir', scratchDirectory()], {})).toThrow('holds no cluster');
});
