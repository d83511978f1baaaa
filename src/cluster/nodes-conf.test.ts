import { expect, test } from 'vitest';
import type { Topology } from './bus/topology.ts';
import { formatNodesConf, parseNodesConf } from './nodes-conf.ts';

const [A, B, C, S, T] = ['a', 'b', 'c', '1', '2'].map((digit) => digit.repeat(40));
const FILE = [
  `${A} 127.0.0.1:7000@17000,localhost,tls-port=7100,nodename=first,shard-id=${S} myself,master - 0 0 3 connected 0-99 101 [5->-${B}] [100-<-${B}]`,
  `${C} ::1:7002@9000,,tls-port=0,shard-id=${T} slave,nofailover ${B} 0 0 9007199254740993 disconnected`,
  `${B} 127.0.0.1:7001@17001,,tls-port=0,shard-id=${T} master,fail - 0 0 9007199254740993 disconnected 100 102-16383`,
  'vars currentEpoch 9007199254740995 lastVoteEpoch 4\n',
].join('\n');

const parse = (text: string, isTls = false) => parseNodesConf(text, isTls, 1) as Topology;

test('a file is written back as it was read', () => {
  expect(formatNodesConf(parse(FILE))).toBe(FILE);
});

test('a BOM, CRLF and blank lines change nothing', () => {
  expect(formatNodesConf(parse(`\xef\xbb\xbf${FILE.replaceAll('\n', '\r\n\r\n')}`))).toBe(FILE);
  expect(parse(' \r\n')).toBeUndefined();
});

test('in a file from before Redis 7.2, the port is of the kind that the bus uses', () => {
  const old = `${A} 127.0.0.1:7000 myself,master - 0 0 1 connected\n`;
  expect(parse(old).myself.address).toEqual({ ip: '127.0.0.1', tcpPort: 7000, tlsPort: 0, busPort: 17_000 });
  expect(parse(old, true).myself.address).toMatchObject({ tcpPort: 0, tlsPort: 7000 });
});

test('a node may have a host name for its address, and anything else leaves it without one', () => {
  const nodeAt = (host: string) => parse(FILE.replace('127.0.0.1:7001', `${host}:7001`)).find(B);
  expect(nodeAt('localhost')).toMatchObject({ isLost: false, address: { ip: 'localhost' } });
  expect(nodeAt('no/name')).toMatchObject({ isLost: true });
});

test.each([
  ['0-99', '99-0'],
  ['102-16383', '102-16384'],
  ['[5->-', '[x->-'],
  [':7001@', ':70001@'],
  ['master,fail', 'master,odd'],
  [' 0 0 3 connected', ' 0 0 three connected'],
  [`${C} ::1`, `${B} ::1`],
  [`${C} ::1`, 'short ::1'],
  ['lastVoteEpoch 4', 'lastVoteEpoch'],
  ['myself,master', 'master'],
])('a file with %j changed to %j is refused', (good, bad) => {
  expect(() => parse(FILE.replace(good, bad))).toThrow(/invalid line|myself/);
});
