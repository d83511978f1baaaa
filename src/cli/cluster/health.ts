import type { NodeLine } from '../../cluster/setup/candidate.ts';
import { SLOT_COUNT } from '../../protocol/slots.ts';
import { countText } from '../../remote/analysis/wording.ts';

/** What a node says of itself and of its cluster. */
export interface Answer {
  /** The fields of INFO and CLUSTER INFO. */
  readonly info: ReadonlyMap<string, string>;
  /** With itself first. */
  readonly members: readonly NodeLine[];
}

export interface NodeStatus {
  readonly name: string;
  /** Its own word if it answered, and otherwise the first node's. */
  readonly line: NodeLine;
  readonly answer: Answer | Error;
}

/** Slots that are on the move are written in brackets. */
export function ownedSlots({ slots }: NodeLine): string[] {
  return slots.filter((range) => !range.startsWith('['));
}

export function countOwnedSlots(line: NodeLine): number {
  const ranges = ownedSlots(line).map((range) => range.split('-').map(Number));
  return ranges.reduce((count, [first, last = first]) => count + last - first + 1, 0);
}

/** One sentence for each thing that is wrong. A healthy cluster has none. */
export function findProblems(nodes: readonly NodeStatus[]): string[] {
  const views = nodes.flatMap(({ answer }) => (answer instanceof Error ? [] : [answer.members]));
  const unowned = SLOT_COUNT - (views[0] ?? []).reduce((count, line) => count + countOwnedSlots(line), 0);
  const suspected = new Set(
    views.flat().flatMap(({ id, flags }) => (flags.some((flag) => flag.startsWith('fail')) ? id : [])),
  );
  return [
    ...nodes.flatMap((node) => problemsOf(node, suspected.has(node.line.id))),
    ...(unowned > 0
      ? [`No master has ${countText(unowned, 'slot')} of the ${SLOT_COUNT.toLocaleString('en-US')}.`]
      : []),
    ...(new Set(views.map(slotMapOf)).size > 1 ? ['The nodes disagree about which master has which slots.'] : []),
  ];
}

function problemsOf({ name, line, answer }: NodeStatus, isSuspected: boolean): string[] {
  if (answer instanceof Error) return [`${name} could not be asked. ${answer.message}`];
  const { info } = answer;
  const moves = line.slots.flatMap((range) => {
    const [, slot, direction] = /^\[(\d+)-([<>])-/.exec(range) ?? [];
    return slot ? `${name} is ${direction === '<' ? 'importing' : 'migrating'} slot ${slot}.` : [];
  });
  return [
    isSuspected && `${name} answers, but other nodes take it for failed.`,
    info.get('cluster_state') !== 'ok' && `${name} says that the cluster is down.`,
    info.get('loading') === '1' && `${name} is loading its data.`,
    info.get('master_link_status') === 'down' && `${name} is not in sync with its master.`,
    ...moves,
  ].filter((problem) => problem !== false);
}

function slotMapOf(members: readonly NodeLine[]): string {
  return members
    .flatMap((line) => ownedSlots(line).map((range) => `${range} ${line.id}`))
    .sort()
    .join();
}
