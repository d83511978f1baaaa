import type { Config } from '../../engine/config/config.ts';
import type { Setting } from '../../engine/config/setting.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { matchesGlob } from '../../protocol/glob.ts';
import { Slice } from '../../protocol/slice.ts';

export function configGet(config: Config): CommandSpec {
  return command({
    name: 'config|get',
    summary: 'Show the settings whose names match any of the patterns.',
    syntax: 'parameter [parameter ...]',
    since: '2.0.0',
    arity: -3,
    flags: ['admin', 'noscript', 'loading', 'stale'],
    run({ args, reply }) {
      const found = new Map<string, { readonly name: string; readonly setting: Setting }>();
      const add = (name: string): void => {
        const key = name.toLowerCase();
        const setting = config.byName.get(key);
        if (setting && !found.has(key)) found.set(key, { name, setting });
      };
      for (let i = 2; i < args.count; i++) {
        if (!/[[*?]/.test(args.text(i))) {
          add(args.text(i));
          continue;
        }
        for (const [name, { spec }] of config.byName)
          if (!spec.isHidden && matchesGlob(args.at(i), Slice.of(name), true)) add(name);
      }
      reply.map(found.size);
      for (const { name, setting } of found.values()) {
        reply.text(name);
        reply.text(setting.format());
      }
    },
  });
}
