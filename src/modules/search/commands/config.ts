import type { Config } from '../../../engine/config/config.ts';
import type { SettingSpec } from '../../../engine/config/setting.ts';
import { ConfigError } from '../../../engine/config/setting-types.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { matchesGlob } from '../../../protocol/glob.ts';
import { Slice } from '../../../protocol/slice.ts';
import { SEARCH_SETTINGS } from '../settings.ts';

/** FT.CONFIG, the older way to the settings whose names start with `search-`. */
export function configCommands(config: Config): CommandSpec[] {
  const settings = Object.entries<SettingSpec>(SEARCH_SETTINGS).map(([name, spec]) => ({
    name,
    setting: config.of(spec),
  }));
  const common = { since: '8.0.0', flags: ['admin', 'noscript'] } as const;

  const get = command({
    ...common,
    name: 'ft.config|get',
    summary: "Read the query engine's settings.",
    syntax: 'pattern',
    arity: 3,
    run({ args, reply }) {
      const matching = settings.filter(({ name }) => matchesGlob(args.at(2), Slice.of(name), true));
      reply.nestedMap(matching.length);
      for (const { name, setting } of matching) {
        reply.nestedPair();
        reply.status(name);
        reply.text(setting.format());
      }
    },
  });

  const set = command({
    ...common,
    name: 'ft.config|set',
    summary: "Change one of the query engine's settings.",
    syntax: 'option value',
    arity: 4,
    run({ args, reply }) {
      const setting = settings.find(({ name }) => args.is(2, name.toLowerCase()))?.setting;
      if (!setting) throw new CommandError('Invalid option');
      try {
        setting.value = setting.parse([args.text(3)]);
      } catch (error) {
        throw error instanceof ConfigError ? new CommandError(`Invalid value: ${error.message}`) : error;
      }
      setting.isSet = true;
      reply.ok();
    },
  });

  const container = { name: 'ft.config', summary: "The query engine's settings.", since: '8.0.0', arity: -2 };
  return [command({ ...container, flags: [], isContainer: true }), get, set];
}
