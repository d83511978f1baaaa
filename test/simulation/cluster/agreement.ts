import type { Bus } from '../../../src/cluster/bus/bus.ts';

/** What keeps some running nodes from all being up, and from seeing each other as each sees itself. */
export function disagreement(nodes: readonly { readonly name: string; readonly bus: Bus }[]): string | undefined {
  const epochs = nodes.flatMap(({ bus: { topology } }) =>
    topology.myself.isVoter ? [topology.myself.configEpoch] : [],
  );
  if (new Set(epochs).size < epochs.length) return 'two masters share an epoch';
  const down = nodes.find(({ bus }) => !bus.availability.isUp);
  if (down) return `${down.name} takes the cluster to be down`;
  for (const { name, bus } of nodes) {
    const { myself, slots } = bus.topology;
    if (myself.master?.isReplica) return `${name} follows a replica`;
    const ranges = slots.rangesOf(myself);
    for (const observer of nodes) {
      const { topology } = observer.bus;
      const view = topology.find(myself.id);
      const isTrue =
        view?.health === 'ok' &&
        view.master?.id === myself.master?.id &&
        (!myself.isVoter || view.configEpoch === myself.configEpoch) &&
        topology.slots.ownsExactly(view, ranges);
      if (!isTrue) return `${observer.name} is wrong about ${name}`;
    }
  }
  return undefined;
}
