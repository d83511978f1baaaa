import { once } from 'node:events';
import { join } from 'node:path';
import { joinCluster, untilReady } from '../../cluster/setup/join.ts';
import { planCluster } from '../../cluster/setup/plan.ts';
import { type AttachedServer, startAttached } from '../daemon.ts';
import { ClusterFolder, LOOPBACK, NODE_CONFIG, NODE_LOG } from './cluster-folder.ts';
import type { Access, StartOptions } from './options.ts';
import { describeCluster, withNodes } from './remote-nodes.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs the nodes until a signal comes or the last has ended. No node outlives it. */
export async function startCluster({ dir, layout, directives, access }: StartOptions): Promise<void> {
  const folder = new ClusterFolder(dir, layout);
  await folder.prepare();
  const servers = folder.ports.map((port) => {
    const home = folder.folderOf(port);
    return startAttached([join(home, NODE_CONFIG), ...directives, '--dir', home]);
  });
  const stop = stopOnSignal(servers);
  const allEnded = Promise.all(servers.map(({ ended }) => ended));
  const run = async (): Promise<void> => {
    await Promise.all(servers.map((server, at) => watchNode(server, folder, folder.ports[at], stop)));
    await bringUp(folder, access, stop);
    await allEnded;
  };
  try {
    await Promise.race([run(), once(stop, 'abort')]);
  } finally {
    for (const server of servers) server.stop();
    await allEnded;
  }
  const failures = (await allEnded).flatMap((cause, at) => (cause ? [`${folder.ports[at]} (${cause})`] : []));
  if (failures.length > 0) throw new Error(`These nodes did not stop cleanly: ${failures.join(', ')}`);
}

function stopOnSignal(servers: readonly AttachedServer[]): AbortSignal {
  const controller = new AbortController();
  // Whoever reads the output may go away, and the nodes must still be stopped in order.
  process.stdout.on('error', () => {});
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      if (!controller.signal.aborted) console.log('Stopping the nodes. Ctrl-C now kills them.');
      else if (name === 'SIGINT') for (const server of servers) server.kill();
      controller.abort();
    });
  }
  return controller.signal;
}

/** Resolves once a node has started, and from then on reports its end. */
async function watchNode(
  server: AttachedServer,
  folder: ClusterFolder,
  port: number,
  stop: AbortSignal,
): Promise<void> {
  const name = `${LOOPBACK}:${port}`;
  const failure = await server.started;
  if (failure) throw new Error(`${name} did not start: ${failure}`);
  void server.ended.then((cause) => {
    const log = join(folder.folderOf(port), NODE_LOG);
    if (!stop.aborted) console.log(`${name} has ended${cause ? ` with ${cause}` : ''}. Its log is ${log}`);
  });
}

async function bringUp(folder: ClusterFolder, access: Access, stop: AbortSignal): Promise<void> {
  const { ports, layout, isJoined } = folder;
  const addresses = ports.map((port) => ({ host: LOOPBACK, port }));
  const hosts = addresses.map(({ host }) => host);
  try {
    await withNodes(
      addresses,
      access,
      async (nodes, pause) => {
        if (isJoined) {
          await untilReady(nodes, pause);
        } else {
          await joinCluster(nodes, planCluster(hosts, layout.replicas), pause);
          folder.markJoined();
        }
        console.log(await describeCluster(nodes));
      },
      stop,
    );
  } catch (error) {
    if (!isJoined || stop.aborted) throw error;
    // A cluster that has data can only be repaired while it runs.
    console.error(`The nodes are running, but the cluster is not known to be ready. ${(error as Error).message}`);
  }
}
