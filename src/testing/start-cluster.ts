import type { Candidate } from '../cluster/setup/candidate.ts';
import { joinCluster } from '../cluster/setup/join.ts';
import { planCluster } from '../cluster/setup/plan.ts';
import { encodeUtf8 } from '../protocol/bytes.ts';
import { Slice } from '../protocol/slice.ts';
import { slotOf } from '../protocol/slots.ts';
import { apiError } from '../server/api-error.ts';
import { requireKnownOptions } from '../server/embedding/options.ts';
import type { Address, ClusterOptions, TestCluster } from './api.ts';
import { addressOf, Deployment, dataConfig, requireCount, START_TIMEOUT_MS } from './deployment.ts';
import type { Node } from './node.ts';

/** Redis's protocol, with waits that suit one machine. */
const QUICK_SETTINGS = {
  'cluster-enabled': true,
  'cluster-node-timeout': 500,
  'cluster-ping-interval': 100,
  'cluster-election-delay': 50,
  'cluster-replica-validity-factor': 0,
};

export async function createCluster(options: ClusterOptions): Promise<TestCluster> {
  requireKnownOptions(options, ['masters', 'replicas', 'config', 'log']);
  const { masters = 3, replicas = 0 } = options;
  requireCount('masters', masters, 1);
  requireCount('replicas', replicas, 0);
  requireCount('The number of nodes', masters * (1 + replicas), 1);
  return new ClusterDeployment({ ...options, masters, replicas }).start();
}

type Plan = ClusterOptions & { readonly masters: number; readonly replicas: number };

class ClusterDeployment extends Deployment implements TestCluster {
  readonly #plan: Plan;

  constructor(plan: Plan) {
    super(plan);
    this.#plan = plan;
  }

  get addresses(): Address[] {
    return this.nodes.map(addressOf);
  }

  get masters(): Node[] {
    return this.reachable('master');
  }

  masterOf(key: string | Uint8Array): Node {
    const slot = slotOf(Slice.of(typeof key === 'string' ? encodeUtf8(key) : key));
    const claims = this.nodes.flatMap((node) => (node.isReachable && node.bus?.topology.slots.ownerOf(slot)) || []);
    const [newest] = claims.sort((a, b) => Number(b.configEpoch - a.configEpoch));
    const master = this.nodeOn(newest?.address.tcpPort);
    if (!master) throw apiError('RESPITE_UNAVAILABLE', `No reachable node knows who serves slot ${slot}`);
    return master;
  }

  protected async form(): Promise<void> {
    const { masters, replicas } = this.#plan;
    const config = { ...QUICK_SETTINGS, ...dataConfig(this.#plan) };
    const nodes = await this.add(masters * (1 + replicas), { config });
    const roles = planCluster(
      nodes.map(({ host }) => host),
      replicas,
    );
    await joinCluster(nodes.map(asCandidate), roles, this.pauseFor(START_TIMEOUT_MS));
  }

  protected findUnrest(): string | undefined {
    const reachable = this.nodes.filter((node) => node.isReachable);
    if (reachable.length === 0) return 'no node is reachable';
    for (const { bus, port } of reachable) {
      if (!bus?.availability.isUp) return `the node on port ${port} takes the cluster to be down`;
      const absentee = [...bus.topology.slots.owners].find(({ address }) => !this.nodeOn(address.tcpPort)?.isReachable);
      if (absentee) return `the node on port ${absentee.address.tcpPort} is away and has not been replaced`;
      const misjudged = reachable.find((other) => {
        const [seen, own] = [bus.topology.find(idOf(other)), other.bus?.topology.myself];
        return seen?.health !== 'ok' || seen.master?.id !== own?.master?.id || seen.slotCount !== own?.slotCount;
      });
      if (misjudged) return `the node on port ${port} has old news of the one on port ${misjudged.port}`;
    }
    return this.findUnsyncedReplica();
  }
}

function idOf({ bus }: Node): string {
  return bus?.topology.myself.id ?? '';
}

function asCandidate(node: Node): Candidate {
  const { host, port } = node;
  return { name: `the node on port ${port}`, ip: host, port, call: (...command) => node.call(...command).then(String) };
}
