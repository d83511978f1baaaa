import type { Directive } from '../engine/config/directive.ts';
import type { Directory } from './directory.ts';
import type { Group } from './group.ts';
import type { Address } from './names.ts';
import { DEFAULT_OPTIONS, defaultGroupOptions, formatOption } from './options.ts';
import { DEFAULT_TIMINGS } from './timings.ts';

/** The words after "sentinel". */
type Line = string[];

/** What a line is about: its option and, if it has one, its master. */
function topicOf([option = '', ...values]: readonly string[]): string {
  return `${option.toLowerCase()} ${values.length > 1 ? values[0] : ''}`;
}

/** Has a rewritten config file hold a sentinel's state. The lines that it started with keep their order. */
export function writeConfigFrom(lines: Directive, directory: Directory): void {
  const places = new Map<string, number>();
  lines.forEach((words) => void places.set(topicOf(words), places.get(topicOf(words)) ?? places.size));
  const placeOf = (line: Line): number => places.get(topicOf(line)) ?? places.size;

  const optionLines = <Table extends object>(table: Table, defaults: Table, ...master: string[]): Line[] =>
    Object.entries(table).flatMap(([name, value]) => {
      const line = [name, ...master, formatOption(value)];
      return value !== defaults[name as keyof Table] || (value !== '' && places.has(topicOf(line))) ? [line] : [];
    });

  lines.rewrite = () => {
    const { self, groups } = directory;
    const groupLines = [...groups.values()].flatMap((group) => {
      const { options, name } = group;
      return [
        ...stateLines(group),
        ...optionLines(options, defaultGroupOptions(DEFAULT_TIMINGS, options.quorum), name),
      ];
    });
    const ownLines = [
      ['myid', self.id],
      ['current-epoch', String(self.epoch)],
      ...optionLines(self.options, DEFAULT_OPTIONS),
    ];
    return [...ownLines, ...groupLines].sort((a, b) => placeOf(a) - placeOf(b));
  };
}

function stateLines(group: Group): Line[] {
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
