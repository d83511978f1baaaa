import { countSlots } from '../../protocol/slots.ts';
import { countText } from '../../remote/analysis/wording.ts';
import type { NodeFacts } from '../../remote/backend/backend.ts';

/** What has happened between two surveys, in sentences. */
export function changesBetween(before: readonly NodeFacts[], after: readonly NodeFacts[]): string[] {
  const gone = before.filter(({ address }) => !after.some((node) => node.address === address));
  return [
    // A failure comes before what it has caused.
    ...after
      .toSorted((a, b) => Number(!a.problem) - Number(!b.problem))
      .flatMap((node) => {
        const old = before.find(({ address }) => address === node.address);
        return (old ? changesOf(old, node) : [`was found, as a ${node.role}`]).map(
          (change) => `${node.address} ${change}`,
        );
      }),
    ...gone.map(({ address }) => `${address} is no longer a member`),
  ];
}

function changesOf(old: NodeFacts, node: NodeFacts): string[] {
  const changes: string[] = [];
  if (!old.problem !== !node.problem) changes.push(node.problem ? 'stopped answering' : 'answers again');
  if (node.warning && node.warning !== old.warning)
    changes.push(node.warning === 'failed' ? 'was declared failed' : `is ${node.warning}`);
  if (node.role === 'master' && old.role === 'replica') changes.push('was promoted to master');
  else if (node.master && node.master !== old.master)
    changes.push(node.role === 'sentinel' ? `names ${node.master} as master` : `became a replica of ${node.master}`);
  else if (!node.problem && !old.problem && node.role === 'replica' && node.isLinked !== old.isLinked)
    changes.push(node.isLinked ? 'is linked to its master' : 'lost the link to its master');
  const gained = countSlots(node.slots) - countSlots(old.slots);
  if (gained !== 0) changes.push(`${gained > 0 ? 'took over' : 'gave up'} ${countText(Math.abs(gained), 'slot')}`);
  return changes;
}
