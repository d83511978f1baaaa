import type { Directory } from '../monitoring/directory.ts';
import type { Group } from '../monitoring/group.ts';
import type { Address } from './names.ts';
import { DEFAULT_OPTIONS, defaultGroupOptions, formatOption } from './options.ts';
import { DEFAULT_TIMINGS } from './timings.ts';
import { type ConfigTopics, type Line, topicOf, UNSET } from './topics.ts';

/**
 * The lines that hold a sentinel's state. Those that it started with keep their order,
 * and what is still as an included file has it is left to that file.
 */
export function configLines({ self, groups }: Directory, { ranks, outside }: ConfigTopics): string[][] {
  const optionLines = <Table extends object>(table: Table, defaults: Table, ...master: string[]): string[][] =>
    Object.entries(table).flatMap(([name, value]) => {
      const line = [name, ...master, formatOption(value)];
      const isMentioned = outside.has(topicOf(line)) || (value !== '' && ranks.has(topicOf(line)));
      return value !== defaults[name as keyof Table] || isMentioned ? [line] : [];
    });
  const lines = [
    ['myid', self.id],
    ['current-epoch', String(self.epoch)],
    ...optionLines(self.options, DEFAULT_OPTIONS),
    ...[...groups.values()].flatMap((group) => [
      ...stateLines(group),
      ...optionLines(group.options, defaultGroupOptions(DEFAULT_TIMINGS, group.options.quorum), group.name),
    ]),
  ];
  const stated = new Set(lines.map(topicOf));
  for (const [topic, [[option, master]]] of outside) if (!stated.has(topic)) lines.push([UNSET, option, master]);
  const isLeftOutside = (topic: string): boolean =>
    outside.has(topic) &&
    !ranks.has(topic) &&
    JSON.stringify(outside.get(topic)) === JSON.stringify(lines.filter((line) => topicOf(line) === topic));
  const rankOf = (line: Line): number => ranks.get(topicOf(line)) ?? ranks.size;
  return lines.filter((line) => !isLeftOutside(topicOf(line))).sort((a, b) => rankOf(a) - rankOf(b));
}

function stateLines(group: Group): string[][] {
  const { name, currentAddress, self } = group;
  const spell = (address: Address): string[] => [
    self.options['resolve-hostnames'] ? self.names.shown(address) : self.names.ipOf(address.host),
    String(address.port),
  ];
  // During a failover, the old master already counts as a replica.
  const replicas = [...group.replicas, group.master].filter(({ address }) => address !== currentAddress);
  return [
    ['monitor', name, ...spell(currentAddress), String(group.options.quorum)],
    ['config-epoch', name, String(group.configEpoch)],
    ['leader-epoch', name, String(group.ballot.epoch)],
    ...replicas.map(({ address }) => ['known-replica', name, ...spell(address)]),
    ...group.peers.map(({ address, runId }) => ['known-sentinel', name, ...spell(address), runId]),
    ...Array.from(group.commandNames, (names) => ['rename-command', name, ...names]),
  ];
}
