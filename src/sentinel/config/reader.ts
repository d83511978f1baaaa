import { ConfigError } from '../../engine/config/setting-types.ts';
import type { Directory } from '../monitoring/directory.ts';
import type { Group } from '../monitoring/group.ts';
import type { Self } from '../self.ts';
import type { Address } from './names.ts';
import { assignOption, isOptionOf, MAX_PORT, parseCount, parseEpoch, SCRIPT_REFUSALS } from './options.ts';
import { type ConfigTopics, optionOf } from './topics.ts';

export const ID_LENGTH = 40;
const UNRECOGNIZED = 'Unrecognized sentinel configuration statement.';

function refuse(cause: string): never {
  throw new ConfigError(cause);
}

/** Sets a sentinel up from the `sentinel` lines of its config, which may come in any order. */
export function readConfig(lines: ConfigTopics, directory: Directory): void {
  const { self } = directory;
  const isOwn = (option: string): boolean => isOptionOf(self.options, option) || /^(myid|current-epoch)$/.test(option);
  const pass = (isWanted: (option: string) => boolean, take: (option: string, values: string[]) => void): void =>
    lines.forEach((line) => {
      const option = optionOf(line);
      if (isWanted(option)) take(option, line.slice(1));
    });
  pass(isOwn, (option, values) => readOwnLine(self, option, values));
  pass(
    (option) => option === 'monitor',
    (_, values) => readMonitorLine(directory, values),
  );
  pass(
    (option) => !isOwn(option) && option !== 'monitor',
    (option, [name, ...values]) => {
      if (values.length === 0) refuse(UNRECOGNIZED);
      readGroupLine(directory.groups.get(name) ?? refuse('No such master with specified name.'), option, values);
    },
  );
}

/** No epoch is later than the sentinel's own. */
function readEpoch(self: Self, word: string): bigint {
  const epoch = parseEpoch(word) ?? refuse('An epoch must be a whole number.');
  if (epoch > self.epoch) self.epoch = epoch;
  return epoch;
}

function readAddress({ names }: Self, [host, port]: readonly string[]): Address {
  if (!names.accepts(host))
    refuse("Can't resolve instance hostname. Host names need 'sentinel resolve-hostnames yes'.");
  return { host, port: parseCount(port, 0, MAX_PORT) ?? refuse('Invalid port number.') };
}

function readOwnLine(self: Self, option: string, values: readonly string[]): void {
  const [value] = values;
  if (values.length !== 1) refuse(UNRECOGNIZED);
  if (option === 'current-epoch') readEpoch(self, value);
  else if (!isOptionOf(self.options, option))
    self.id = value.length === ID_LENGTH ? value : refuse('Malformed Sentinel id in myid option.');
  else if (!assignOption(self.options, option, value))
    refuse(option === 'announce-port' ? 'Invalid port number.' : `Please specify yes or no for the ${option} option.`);
}

function readMonitorLine(directory: Directory, values: readonly string[]): void {
  if (values.length !== 4) refuse(UNRECOGNIZED);
  const quorum = parseCount(values[3], 1) ?? refuse('Quorum must be 1 or greater.');
  if (directory.groups.has(values[0])) refuse('Duplicate master name.');
  directory.monitor(values[0], readAddress(directory.self, values.slice(1)), quorum);
}

function readGroupLine(group: Group, option: string, values: readonly string[]): void {
  const { self } = group;
  const [value] = values;
  switch (`${option}/${values.length}`) {
    case 'config-epoch/1':
      group.configEpoch = readEpoch(self, value);
      return;
    case 'leader-epoch/1':
      group.ballot.epoch = readEpoch(self, value);
      return;
    case 'known-replica/2':
    case 'known-slave/2':
      group.addReplica(readAddress(self, values));
      return;
    // An old form without the ID. That sentinel is found again by its hellos.
    case 'known-sentinel/2':
      return;
    case 'known-sentinel/3':
      if (group.peers.some(({ runId }) => runId === values[2])) refuse('Duplicate runid for sentinel.');
      // A file copied from another sentinel may list this one.
      if (values[2] !== self.id) group.directory.addPeer(group, readAddress(self, values), values[2]);
      return;
    case 'rename-command/2':
      if (group.commandNames.has(value.toUpperCase()))
        refuse('Same command renamed multiple times with rename-command.');
      group.commandNames.set(value.toUpperCase(), values[1]);
      return;
  }
  if (values.length !== 1 || option === 'quorum' || !isOptionOf(group.options, option)) refuse(UNRECOGNIZED);
  const refusal = SCRIPT_REFUSALS[option];
  if (refusal && value !== '' && !self.scripts.canRun(value)) refuse(`${refusal}.`);
  if (!assignOption(group.options, option, value))
    refuse(option === 'parallel-syncs' ? 'parallel-syncs must be 1 or greater.' : 'negative or zero time parameter.');
}
