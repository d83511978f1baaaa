import type { Topology } from '../../../src/cluster/bus/topology.ts';
import type { SlotRange } from '../../../src/protocol/slots.ts';
import type { Simulation } from '../simulation.ts';

/** Returns a check, to be called whenever a node may have changed: no two nodes ever claim a slot in one epoch. */
export function watchOwnership(simulation: Simulation): (name: string, topology: Topology) => void {
  const claimsByEpoch = new Map<bigint, Map<readonly SlotRange[], string>>();
  return (name, { myself, slots }) => {
    if (!myself.isVoter) return;
    const ranges = slots.rangesOf(myself);
    const claims = claimsByEpoch.get(myself.configEpoch) ?? new Map<readonly SlotRange[], string>();
    if (claims.has(ranges)) return;
    for (const [claimed, rival] of claims) {
      const overlap = claimed.find(([first, last]) => ranges.some((range) => range[0] <= last && first <= range[1]));
      if (overlap && rival !== name)
        simulation.fail(`${name} and ${rival} both own slots of ${overlap.join('-')} in epoch ${myself.configEpoch}`);
    }
    claimsByEpoch.set(myself.configEpoch, claims.set(ranges, name));
  };
}
