import { SLOT_COUNT } from '../protocol/slots.ts';
import { asNodeHost, isHostname, isHumanName, isNodeId } from './bus/names.ts';
import { ClusterNode } from './bus/node.ts';
import { NodeFlag } from './bus/packet.ts';
import { Topology } from './bus/topology.ts';

// CLUSTER NODES and nodes.conf have a line for each node:
//
//   id ip:port@bus-port[,hostname[,name=value ...]] flags master ping-sent pong-received epoch link slot ...

export const BUS_PORT_OFFSET = 10_000;

const FLAG_NAMES = new Map<string, number>([
  ['myself', NodeFlag.MYSELF],
  ['master', NodeFlag.MASTER],
  ['slave', NodeFlag.REPLICA],
  ['fail?', NodeFlag.SUSPECTED],
  ['fail', NodeFlag.FAILED],
  ['handshake', NodeFlag.HANDSHAKE],
  ['noaddr', NodeFlag.NO_ADDRESS],
  ['nofailover', NodeFlag.NO_FAILOVER],
]);
const FIXED_FIELDS = 8;

/** A line as a client sees it, with the port of its own kind of connection. */
export function describeNode(topology: Topology, node: ClusterNode, isTls: boolean): string {
  const { ip, tcpPort, tlsPort, busPort } = node.address;
  return formatLine(
    topology,
    node,
    `${ip}:${isTls ? tlsPort : tcpPort}@${busPort}${node.hostname && `,${node.hostname}`}`,
  );
}

export function formatNodesConf(topology: Topology): string {
  const lines = topology.nodes
    .filter((node) => !node.handshake)
    .map((node) => {
      const { ip, tcpPort, tlsPort, busPort } = node.address;
      const name = node.humanName && `,nodename=${node.humanName}`;
      const address = `${ip}:${tcpPort}@${busPort},${node.hostname},tls-port=${tlsPort}${name},shard-id=${node.shardId}`;
      return formatLine(topology, node, address);
    });
  return `${lines.join('\n')}\nvars currentEpoch ${topology.currentEpoch} lastVoteEpoch ${topology.lastVoteEpoch}\n`;
}

function formatLine({ myself, slots }: Topology, node: ClusterNode, address: string): string {
  const flags = node.flags | (node === myself ? NodeFlag.MYSELF : 0);
  const openSlots = (open: Map<number, ClusterNode>, arrow: string): string[] =>
    node === myself ? [...open].sort(([a], [b]) => a - b).map(([slot, peer]) => `[${slot}${arrow}${peer.id}]`) : [];
  return [
    node.id,
    address,
    [...FLAG_NAMES.keys()].filter((name) => flags & (FLAG_NAMES.get(name) ?? 0)).join(),
    node.master?.id ?? '-',
    node.pingSentAtMs,
    node.pongReceivedAtMs,
    node.shardMaster.configEpoch,
    node === myself || node.outbound?.state === 'open' ? 'connected' : 'disconnected',
    ...slots.rangesOf(node).map(([first, last]) => (first === last ? first : `${first}-${last}`)),
    ...openSlots(slots.migratingTo, '->-'),
    ...openSlots(slots.importingFrom, '-<-'),
  ].join(' ');
}

/** Reads a file of Redis 3.0 or later. A blank one gives undefined, and a damaged one throws. */
export function parseNodesConf(text: string, isTlsBus: boolean, nowMs: number): Topology | undefined {
  const lines = text
    .replace(/^\xef\xbb\xbf/, '')
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([first]) => first !== '');
  if (lines.length === 0) return undefined;
  const entries = lines
    .filter(([first]) => first !== 'vars')
    .map((fields) => ({ fields, node: readNode(fields, isTlsBus) }));
  const own = entries.filter(({ fields }) => fields[2].split(',').includes('myself'));
  if (own.length !== 1) throw new Error('exactly one node must be marked "myself"');
  const topology = new Topology(own[0].node);
  for (const { node, fields } of entries) {
    if (node === topology.myself) continue;
    check(!topology.find(node.id), fields);
    topology.add(node);
    if (!fields[2].split(',').includes('fail')) continue;
    topology.setHealth(node, 'failed');
    node.failedAtMs = nowMs;
  }
  for (const { node, fields } of entries) readRelations(topology, node, fields);
  for (const fields of lines) if (fields[0] === 'vars') readVariables(topology, fields);
  return topology;
}

function readNode(fields: readonly string[], isTlsBus: boolean): ClusterNode {
  check(fields.length >= FIXED_FIELDS && isNodeId(fields[0]), fields);
  const [endpoint, hostname = '', ...pairs] = fields[1].split(',');
  const extras = new Map(pairs.map((pair) => pair.split('=') as [string, string]));
  const [, ip, port, busPort = Number(port) + BUS_PORT_OFFSET] = /^(.*):(\d+)(?:@(\d+))?$/.exec(endpoint) ?? [];
  const isTlsPort = extras.has('tcp-port') || (isTlsBus && !extras.has('tls-port'));
  const ports = {
    tcpPort: Number(extras.get('tcp-port') ?? (isTlsPort ? 0 : port)),
    tlsPort: Number(extras.get('tls-port') ?? (isTlsPort ? port : 0)),
    busPort: Number(busPort),
  };
  const flags = fields[2].split(',');
  check(
    Object.values(ports).every((each) => Number.isInteger(each) && each >= 0 && each <= 65_535) &&
      flags.every((flag) => FLAG_NAMES.has(flag) || flag === 'noflags'),
    fields,
  );
  const node = new ClusterNode(fields[0], { ip: asNodeHost(ip) ?? '', ...ports });
  node.hostname = hostname;
  node.humanName = extras.get('nodename') ?? '';
  node.shardId = extras.get('shard-id') ?? node.id;
  node.neverFailsOver = flags.includes('nofailover');
  node.isLost = !flags.includes('myself') && (flags.includes('noaddr') || node.address.ip === '');
  check(isHostname(hostname) && isHumanName(node.humanName) && isNodeId(node.shardId), fields);
  return node;
}

function readRelations(topology: Topology, node: ClusterNode, fields: readonly string[]): void {
  const { slots } = topology;
  const epoch = readEpoch(fields[6], fields);
  check(fields[3] !== node.id, fields);
  // A replica's line shows its master's epoch.
  if (fields[2].split(',').includes('slave')) return topology.makeReplica(node, topology.find(fields[3]));
  topology.setConfigEpoch(node, epoch);
  for (const field of fields.slice(FIXED_FIELDS)) {
    const [, openSlot, arrow, peerId] = /^\[(\d+)-([<>])-(\w+)\]$/.exec(field) ?? [];
    const [, first = openSlot, last = first] = /^(\d+)(?:-(\d+))?$/.exec(field) ?? [];
    check(Number(first) <= Number(last) && Number(last) < SLOT_COUNT, fields);
    const peer = arrow ? topology.find(peerId) : undefined;
    if (peer) (arrow === '>' ? slots.migratingTo : slots.importingFrom).set(Number(openSlot), peer);
    if (!arrow) for (let slot = Number(first); slot <= Number(last); slot++) slots.assign(slot, node);
  }
}

function readVariables(topology: Topology, fields: readonly string[]): void {
  for (let i = 1; i < fields.length; i += 2) {
    if (fields[i] === 'currentEpoch') topology.witnessEpoch(readEpoch(fields[i + 1], fields));
    if (fields[i] === 'lastVoteEpoch') topology.lastVoteEpoch = readEpoch(fields[i + 1], fields);
  }
}

function readEpoch(text: string, fields: readonly string[]): bigint {
  check(/^\d{1,20}$/.test(text), fields);
  return BigInt(text);
}

function check(isValid: boolean, fields: readonly string[]): void {
  if (!isValid) throw new Error(`invalid line ${JSON.stringify(fields.join(' ').slice(0, 200))}`);
}
