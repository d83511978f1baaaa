import { packetBytes } from '../../../src/cluster/wire/encode.ts';
import { simulate } from '../simulation.ts';
import { BareCluster } from './bare-cluster.ts';

// Prints how long clusters of some sizes take to converge, and how much they gossip: tsx scale.ts 10 100 1000

const NODE_TIMEOUT_MS = 15_000;
const PATIENCE_MS = 600_000;

async function measure(nodeCount: number): Promise<void> {
  await simulate(async (simulation) => {
    const masterCount = nodeCount >> 1;
    const replicaCount = nodeCount - masterCount;
    const cluster = new BareCluster(simulation, {
      masterCount,
      replicaCount,
      nodeTimeoutMs: NODE_TIMEOUT_MS,
      isDurable: false,
    });
    const seconds = async (work: () => Promise<void>) => {
      const startMs = simulation.time.nowMs;
      await work();
      return (simulation.time.nowMs - startMs) / 1000;
    };
    const forming = await seconds(() => cluster.form(true, PATIENCE_MS));

    await simulation.sleep(NODE_TIMEOUT_MS);
    const traffic = { packets: 0, bytes: 0 };
    const count: Parameters<typeof cluster.packetSent.listen>[0] = ({ body }) => {
      traffic.packets++;
      traffic.bytes += packetBytes(body);
    };
    cluster.packetSent.listen(count);
    const nodeSeconds = nodeCount * (await seconds(() => simulation.sleep(NODE_TIMEOUT_MS)));
    cluster.packetSent.unlisten(count);

    const [master] = cluster.masters;
    master.crash();
    const failover = await seconds(async () => {
      await simulation.until('a replica has won', PATIENCE_MS, () => cluster.masters.length === masterCount);
      await cluster.untilAgreed(PATIENCE_MS);
    });
    console.log(
      `${nodeCount} nodes: formed in ${forming.toFixed(1)} s; all agree ${failover.toFixed(1)} s after a master's crash; ` +
        `at rest each sends ${(traffic.packets / nodeSeconds).toFixed(1)} packets, ${(traffic.bytes / nodeSeconds / 1000).toFixed(1)} kB a second`,
    );
  }, 1);
}

for (const size of process.argv.slice(2)) await measure(Number(size));
