import { writeTree } from '../../commands/reply-tree.ts';
import type { Config } from '../../engine/config/config.ts';
import type { Setting } from '../../engine/config/setting.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import type { CommandSpec } from '../../engine/dispatch/command.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { matchesGlob } from '../../protocol/glob.ts';
import { Slice } from '../../protocol/slice.ts';
import { assignOption, formatOption, isOptionOf, type Options } from '../config/options.ts';
import type { Timings } from '../config/timings.ts';
import type { Directory } from '../monitoring/directory.ts';
import { saveAndReply, subcommand, wordsFrom } from './subcommand.ts';

const USAGE = new CommandError(
  'ERR Only SENTINEL CONFIG GET <param> [<param> <param> ...] / SET <param> <value> [<param> <value> ...] are supported.',
);

type Adjustable = Omit<Options, 'deny-scripts-reconfig'> & { loglevel: string };

/** A copy of what SENTINEL CONFIG reaches. A client must not be able to allow itself scripts. */
function adjustable({ 'deny-scripts-reconfig': _, ...options }: Options, loglevel: Setting): Adjustable {
  return { ...options, loglevel: loglevel.format() };
}

function getConfig(values: Adjustable, { args, reply }: Call): void {
  const matches = wordsFrom(args, 3).flatMap((pattern) =>
    Object.entries(values).filter(([name]) => matchesGlob(Slice.of(pattern.toLowerCase()), Slice.of(name))),
  );
  writeTree(reply, Object.fromEntries(matches.map(([name, value]) => [name, formatOption(value)])));
}

function isValueOf(setting: Setting, word: string): boolean {
  try {
    setting.parse([word]);
    return true;
  } catch (error) {
    if (error instanceof ConfigError) return false;
    throw error;
  }
}

function setConfig(directory: Directory, loglevel: Setting, { args, reply }: Call): void {
  const { self } = directory;
  const draft = adjustable(self.options, loglevel);
  const words = wordsFrom(args, 3);
  const named = new Set<string>();
  for (let at = 0; at < words.length; at += 2) {
    const [word, value] = words.slice(at, at + 2);
    const name = word.toLowerCase();
    if (!isOptionOf(draft, name)) throw new CommandError(`ERR Invalid argument '${word}' to SENTINEL CONFIG SET`);
    if (named.has(name)) throw new CommandError(`ERR Duplicate argument '${word}' to SENTINEL CONFIG SET`);
    if (value === undefined) throw new CommandError(`ERR Missing argument '${word}' value`);
    if (!assignOption(draft, name, value) || !isValueOf(loglevel, draft.loglevel))
      throw new CommandError(`ERR Invalid value '${value}' to SENTINEL CONFIG SET '${word}'`);
    named.add(name);
  }
  const { loglevel: level, ...options } = draft;
  Object.assign(self.options, options);
  loglevel.value = loglevel.parse([level]);
  if (named.has('sentinel-user') || named.has('sentinel-pass')) for (const peer of directory.peers) peer.disconnect();
  saveAndReply(self, reply);
}

function debug(timings: Timings, { args, reply }: Call): void {
  const words = wordsFrom(args, 2);
  if (words.length === 0) {
    const shown = Object.entries(timings).map(([name, value]) => [name.toUpperCase(), String(value)]);
    return writeTree(reply, Object.fromEntries(shown));
  }
  for (let at = 0; at < words.length; at += 2) {
    const [word, value] = words.slice(at, at + 2);
    const name = word.toLowerCase();
    if (!isOptionOf(timings, name) || value === undefined)
      throw new CommandError(`ERR Unknown option or number of arguments for SENTINEL DEBUG '${word}'`);
    if (!assignOption(timings, name, value))
      throw new CommandError(`ERR Invalid argument '${value}' for SENTINEL DEBUG '${word}'`);
  }
  reply.ok();
}

/** The subcommands that adjust the sentinel as a whole. */
export function tuningCommands(directory: Directory, config: Config): CommandSpec[] {
  const { self } = directory;
  const loglevel = config.byName.get('loglevel') as Setting;
  return [
    subcommand({
      name: 'config',
      summary: "Read or change this sentinel's own options.",
      syntax: '<GET parameter [parameter ...] | SET parameter value [parameter value ...]>',
      since: '6.2.0',
      arity: -4,
      isSecret: (args, index) => index > 3 && args.is(index - 1, 'sentinel-pass'),
      run(call) {
        const { args } = call;
        if (args.is(2, 'get')) getConfig(adjustable(self.options, loglevel), call);
        else if (args.is(2, 'set') && args.count >= 5) setConfig(directory, loglevel, call);
        else throw USAGE;
      },
    }),
    subcommand({
      name: 'debug',
      summary: 'List the periods and timeouts, or change some until the next restart.',
      syntax: '[parameter value [parameter value ...]]',
      since: '7.0.0',
      arity: -2,
      run: (call) => debug(self.timings, call),
    }),
  ];
}
