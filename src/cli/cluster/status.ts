import type { NodeLine } from '../../cluster/setup/candidate.ts';
import { addressOf } from '../../platform/endpoint.ts';
import { bytesText, countText, numberText } from '../../remote/analysis/wording.ts';
import { ask, countKeys, fieldsIn, printable } from '../../remote/ask.ts';
import { membersOf } from '../../remote/cluster-members.ts';
import { targetOf } from '../remote/member-target.ts';
import type { Target } from '../remote/target.ts';
import { visit } from '../remote/visit.ts';
import { type Answer, countOwnedSlots, findProblems, type NodeStatus, ownedSlots } from './health.ts';

const TITLES = ['node', 'role', 'keys', 'memory', 'slots'];

/** Prints every node of a cluster, found through the first seed that answers. Rejects if anything is wrong. */
export async function showStatus(seeds: readonly Target[]): Promise<void> {
  const [seed, answer] = await firstToAnswer(seeds);
  const nodes = await Promise.all(answer.members.map((line) => statusOf(line, seed, answer)));
  console.log(formatNodes(nodes));
  const problems = findProblems(nodes);
  if (problems.length > 0)
    throw new Error(['', 'The cluster is not healthy:', ...problems.map((each) => `  ${each}`)].join('\n'));
  const masters = nodes.filter(({ line }) => line.masterId === undefined);
  const keys = masters.reduce((sum, master) => sum + countKeys((master.answer as Answer).info), 0);
  const size = `${countText(masters.length, 'master')}, ${countText(nodes.length - masters.length, 'replica')}`;
  console.log(`\nThe cluster is ok: ${size}, ${countText(keys, 'key')}, and all 16384 slots are served.`);
}

async function firstToAnswer([seed, ...others]: readonly Target[]): Promise<[Target, Answer]> {
  try {
    return [seed, await question(seed)];
  } catch (error) {
    if (others.length === 0) throw error;
    return firstToAnswer(others).catch(() => Promise.reject(error));
  }
}

function question(target: Target): Promise<Answer> {
  return visit(target, async (connection) => {
    const info = fieldsIn(await ask(connection, 'INFO'));
    if (info.get('cluster_enabled') !== '1') throw new Error(`${addressOf(target.endpoint)} is not a cluster node`);
    const clusterInfo = fieldsIn(await ask(connection, 'CLUSTER', 'INFO'));
    return { info: new Map([...info, ...clusterInfo]), members: await membersOf(connection) };
  });
}

async function statusOf(line: NodeLine, seed: Target, seedAnswer: Answer): Promise<NodeStatus> {
  let name = line.id;
  try {
    const target = targetOf(line, seed);
    name = printable(addressOf(target.endpoint));
    const answer = target === seed ? seedAnswer : await question(target);
    if (answer.members[0].id !== line.id) throw new Error('Another node has taken its address');
    return { name, line: answer.members[0], answer };
  } catch (error) {
    return { name, line, answer: error as Error };
  }
}

/** Masters come in the order of their slots, each followed by its replicas. */
function formatNodes(nodes: readonly NodeStatus[]): string {
  const masterOf = (node: NodeStatus): NodeStatus => nodes.find(({ line }) => line.id === node.line.masterId) ?? node;
  const sortKey = (node: NodeStatus): string =>
    `${ownedSlots(masterOf(node).line)[0] ?? 'none'} ${masterOf(node).name} ${node.line.masterId ? node.name : ''}`;
  const rows = nodes
    .toSorted((a, b) => sortKey(a).localeCompare(sortKey(b), 'en', { numeric: true }))
    .map((node) => {
      const { name, line, answer } = node;
      const role = line.masterId
        ? `replica of ${masterOf(node) === node ? line.masterId : masterOf(node).name}`
        : 'master';
      const slots = line.masterId ? '' : `${ownedSlots(line).join(' ') || 'none'} (${countOwnedSlots(line)})`;
      if (answer instanceof Error) return [name, `${role} (down)`, '-', '-', slots];
      return [name, role, numberText(countKeys(answer.info)), bytesText(Number(answer.info.get('used_memory'))), slots];
    });
  const widths = TITLES.map((title, at) => Math.max(title.length, ...rows.map((row) => row[at].length)));
  return [TITLES, ...rows]
    .map((row) =>
      row
        .map((cell, at) => cell.padEnd(widths[at]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
