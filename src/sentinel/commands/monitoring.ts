import type { Call } from '../../engine/dispatch/call.ts';
import type { CommandSpec, Hold } from '../../engine/dispatch/command.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { matchesGlob } from '../../protocol/glob.ts';
import { Slice } from '../../protocol/slice.ts';
import { isIpAddress } from '../config/names.ts';
import { assignOption, isOptionOf, MAX_PORT, SCRIPT_REFUSALS } from '../config/options.ts';
import { optionOf } from '../config/topics.ts';
import type { Directory } from '../monitoring/directory.ts';
import type { Group } from '../monitoring/group.ts';
import { namedGroup, saveAndReply, subcommand, wordsFrom } from './subcommand.ts';

const SCRIPTS_DENIED = new CommandError(
  'ERR Reconfiguration of scripts path is denied for security reasons. Check the deny-scripts-reconfig configuration directive in your Sentinel configuration',
);

function* monitor(directory: Directory, { args, reply }: Call): Hold {
  const { self, groups } = directory;
  const [name, host] = wordsFrom(args, 2);
  const quorum = args.integer(5, new CommandError('ERR Invalid quorum'));
  const port = args.integer(4, new CommandError('ERR Invalid port'));
  if (quorum <= 0) throw new CommandError('ERR Quorum must be 1 or greater.');
  const isAccepted = self.names.accepts(host);
  if (isAccepted && !isIpAddress(host)) yield new Promise<void>((resolve) => self.names.lookUp(host, resolve));
  if (!isAccepted || !isIpAddress(self.names.ipOf(host)))
    throw new CommandError('ERR Invalid IP address or hostname specified');
  if (port < 0 || port > MAX_PORT) throw new CommandError('ERR Invalid port number.');
  if (groups.has(name)) throw new CommandError('ERR Duplicate master name.');
  const group = directory.monitor(name, { host, port }, Math.min(quorum, Number.MAX_SAFE_INTEGER));
  group.master.tell('warning', '+monitor', `quorum ${quorum}`);
  saveAndReply(self, reply);
}

/** Applies the option at the start of the words, and returns how many of them it took. */
function setOption(group: Group, [word, ...values]: readonly string[]): number {
  const { self, options, master } = group;
  const option = optionOf([word]);
  const [value, newName] = values;
  const invalid = (bad: string): CommandError =>
    new CommandError(`ERR Invalid argument '${bad}' for SENTINEL SET '${word}'`);
  if (option === 'rename-command' && values.length >= 2) {
    if (value === '' || newName === '') throw invalid('');
    if (value.toUpperCase() === newName.toUpperCase()) group.commandNames.delete(value.toUpperCase());
    else group.commandNames.set(value.toUpperCase(), newName);
    master.tell('warning', '+set', `${word} ${value} ${newName}`);
    return 3;
  }
  if (!isOptionOf(options, option) || values.length === 0)
    throw new CommandError(`ERR Unknown option or number of arguments for SENTINEL SET '${word}'`);
  const refusal = SCRIPT_REFUSALS[option];
  if (refusal && self.options['deny-scripts-reconfig']) throw SCRIPTS_DENIED;
  if (refusal && value !== '' && !self.scripts.canRun(value)) throw new CommandError(`ERR ${refusal}`);
  if (!assignOption(options, option, value)) throw invalid(value);
  if (option.startsWith('auth-')) for (const node of [master, ...group.replicas]) node.disconnect();
  master.tell('warning', '+set', `${word} ${option === 'auth-pass' ? '******' : value}`);
  return 2;
}

/** The subcommands that change what is monitored, and how. */
export function monitoringCommands(directory: Directory): CommandSpec[] {
  const { self, groups } = directory;
  return [
    subcommand({
      name: 'monitor',
      summary: 'Start to monitor a master.',
      syntax: 'name ip port quorum',
      arity: 6,
      run: (call) => monitor(directory, call),
    }),
    subcommand({
      name: 'remove',
      summary: 'Stop monitoring a master.',
      syntax: 'master-name',
      arity: 3,
      run({ args, reply }) {
        const group = namedGroup(directory, args);
        group.master.tell('warning', '-monitor');
        directory.remove(group);
        saveAndReply(self, reply);
      },
    }),
    subcommand({
      name: 'set',
      summary: "Change a master's options.",
      syntax: 'master-name option value [option value ...]',
      arity: -5,
      isSecret: (args, index) => index > 3 && args.is(index - 1, 'auth-pass'),
      run({ args, reply }) {
        const group = namedGroup(directory, args);
        const words = wordsFrom(args, 3);
        let at = 0;
        try {
          while (at < words.length) at += setOption(group, words.slice(at, at + 3));
        } catch (error) {
          // As in Redis, the options before a bad one stand.
          if (at > 0) self.save();
          throw error;
        }
        saveAndReply(self, reply);
      },
    }),
    subcommand({
      name: 'reset',
      summary: 'Forget the replicas, sentinels and failover of each master whose name matches.',
      syntax: 'pattern',
      arity: 3,
      run({ args, reply }) {
        const matching = [...groups.values()].filter(({ name }) => matchesGlob(args.at(2), Slice.of(name)));
        for (const group of matching) group.reset();
        if (matching.length > 0) self.save();
        reply.integer(matching.length);
      },
    }),
    subcommand({
      name: 'flushconfig',
      summary: 'Write the config file again.',
      arity: 2,
      run: ({ reply }) => saveAndReply(self, reply),
    }),
  ];
}
