// What one node says of itself and of its peers.
import type { NodeLine } from '../../cluster/setup/candidate.ts';
import { joinAddress } from '../../protocol/ip-address.ts';
import { accepted, ask, databaseSizes, fieldsIn, type Responder } from '../ask.ts';
import { membersOf } from '../cluster-members.ts';
import { type Plain, recordOf, toPlain } from '../plain-reply.ts';
import type { NodeFacts } from './backend.ts';

/** A node as another one names it. */
export type Peer = Pick<NodeFacts, 'address' | 'role' | 'master' | 'warning'>;

export interface Probe {
  /** The same at each of a node's addresses. */
  readonly runId: string | undefined;
  readonly facts: Omit<NodeFacts, 'address' | 'aliases'>;
  /** How much of the replication stream it has. */
  readonly offset: number;
  readonly peers: Peer[];
  /** A cluster's members, with the node itself first. */
  readonly members: NodeLine[];
  /** Whether sentinels listen to it. */
  readonly isMonitored: boolean;
}

export const HELLO_CHANNEL = '__sentinel__:hello';

export async function probe(server: Responder): Promise<Probe> {
  const reply = await server.send(['INFO']);
  // A user who may not ask for INFO can still look at keys.
  if (reply.type === 'error' && !reply.value.startsWith('NOPERM')) accepted('INFO', reply);
  const info = fieldsIn(reply);
  const isSentinel = (info.get('redis_mode') ?? info.get('server_mode')) === 'sentinel';
  const isCluster = info.get('cluster_enabled') === '1';
  const role = isSentinel ? 'sentinel' : info.get('role') === 'slave' ? 'replica' : 'master';
  const members = isCluster ? await membersOf(server) : [];
  const peers = isSentinel ? await peersOfSentinel(server) : isCluster ? [] : peersInInfo(info);
  const facts: Probe['facts'] = {
    role,
    master: role === 'master' ? undefined : peers.find((peer) => peer.role === 'master')?.address,
    isLinked: role === 'replica' ? info.get('master_link_status') === 'up' : undefined,
    warning:
      info.get('loading') === '1' ? 'loading' : info.get('master_sync_in_progress') === '1' ? 'syncing' : undefined,
    slots: [],
    moves: [],
    keys: Object.fromEntries(databaseSizes(info)),
    memoryBytes: Number(info.get('used_memory') ?? 0),
    product: productIn(info),
  };
  const offset = Number(info.get('slave_repl_offset') ?? info.get('master_repl_offset') ?? 0);
  const isMonitored = !isSentinel && !isCluster && (await hasHelloSubscribers(server));
  return { runId: info.get('run_id'), facts, offset, peers, members, isMonitored };
}

function productIn(info: ReadonlyMap<string, string>): string {
  const name = ['respite', 'Valkey', 'Redis'].find((each) => info.has(`${each.toLowerCase()}_version`));
  return name ? `${name} ${info.get(`${name.toLowerCase()}_version`)}` : '';
}

async function hasHelloSubscribers(server: Responder): Promise<boolean> {
  const reply = await server.send(['PUBSUB', 'NUMSUB', HELLO_CHANNEL]);
  return reply.type === 'array' && Number(reply.value[1]?.value) > 0;
}

function peersInInfo(info: ReadonlyMap<string, string>): Peer[] {
  const peers: Peer[] = [];
  const [host, port] = [info.get('master_host'), info.get('master_port')];
  if (host && port) peers.push({ address: joinAddress(host, port), role: 'master' });
  for (const [name, value] of info) {
    const replica = /^slave\d+$/.test(name) && /ip=([^,]+),port=([1-9]\d*)/.exec(value);
    if (replica) peers.push({ address: joinAddress(replica[1], replica[2]), role: 'replica' });
  }
  return peers;
}

async function peersOfSentinel(server: Responder): Promise<Peer[]> {
  const list = async (...args: string[]): Promise<Record<string, string>[]> =>
    (toPlain(await ask(server, 'SENTINEL', ...args)) as Plain[]).map((row) => recordOf(row));
  const peerOf = ({ ip, port, flags }: Record<string, string>, role: Peer['role'], master?: string): Peer => {
    const warning = flags.includes('o_down') ? 'failed' : flags.includes('s_down') ? 'suspected' : undefined;
    return { address: joinAddress(ip, port), role, master, warning };
  };
  const peers: Peer[] = [];
  for (const row of await list('MASTERS')) {
    const master = peerOf(row, 'master');
    const [replicas, sentinels] = await Promise.all([list('REPLICAS', row.name), list('SENTINELS', row.name)]);
    peers.push(
      master,
      ...replicas.map((replica) => peerOf(replica, 'replica', master.address)),
      ...sentinels.map((sentinel) => peerOf(sentinel, 'sentinel', master.address)),
    );
  }
  return peers;
}
