/** A node as whoever sets up a cluster reaches it, over a socket or in the same process. */
export interface Candidate {
  /** What messages call it. */
  readonly name: string;
  /** Where the other nodes reach it. */
  readonly ip: string;
  readonly port: number;
  /** Runs a command, and gives its reply as text. An error reply rejects. */
  call(...command: (string | number)[]): Promise<string>;
}

/** A line of CLUSTER NODES. */
export interface NodeLine {
  readonly id: string;
  /** Empty for a node that has not yet learnt its own. */
  readonly ip: string;
  /** Empty unless the node announces one. */
  readonly hostname: string;
  readonly port: number;
  readonly busPort: number;
  readonly flags: readonly string[];
  readonly masterId: string | undefined;
  readonly epoch: string;
  readonly slots: readonly string[];
}

/** The nodes that a node knows, with itself first. */
export async function viewOf(node: Pick<Candidate, 'call'>): Promise<NodeLine[]> {
  const lines = (await node.call('CLUSTER', 'NODES')).trim().split('\n');
  const view = lines.map((line): NodeLine => {
    const [id, address, flags, master, , , epoch, , ...slots] = line.split(' ');
    const [endpoint, hostname = ''] = address.split(',');
    const [, ip = '', port, busPort] = /^(.*):(\d+)(?:@(\d+))?$/.exec(endpoint) ?? [];
    const place = { ip, hostname, port: Number(port), busPort: Number(busPort) };
    return { id, ...place, flags: flags.split(','), masterId: master === '-' ? undefined : master, epoch, slots };
  });
  return view.sort((a, b) => Number(b.flags.includes('myself')) - Number(a.flags.includes('myself')));
}

/** Rejects, having changed nothing, unless these are distinct nodes with no keys, slots or peers. */
export async function checkUnused(nodes: readonly Candidate[]): Promise<void> {
  const namesById = new Map<string, string>();
  for (const node of nodes) {
    const { name } = node;
    if (!(await node.call('INFO', 'cluster')).includes('cluster_enabled:1'))
      throw new Error(`${name} is not a cluster node: start it with --cluster-enabled yes`);
    const [{ id, slots }, ...peers] = await viewOf(node);
    if (namesById.has(id)) throw new Error(`${namesById.get(id)} and ${name} are the same node`);
    namesById.set(id, name);
    if (peers.length > 0 || slots.length > 0)
      throw new Error(`${name} is already part of a cluster: CLUSTER RESET takes it out`);
    if ((await node.call('DBSIZE')) !== '0') throw new Error(`${name} holds keys, and a new cluster starts empty`);
  }
}
