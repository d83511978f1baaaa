import { CommandStats, command } from '../../engine/dispatch/command.ts';
import type { Feature } from '../../engine/engine.ts';
import { KeyspaceStats } from '../../keyspace/gate.ts';
import { configGet } from './get.ts';
import { configSet } from './set.ts';

export const configCommands: Feature = {
  install({ commands, config, stats, lifecycle, log, keyspace: { gate } }) {
    commands.add('server', [
      command({
        name: 'config',
        summary: "The server's settings.",
        since: '2.0.0',
        arity: -2,
        flags: [],
        isContainer: true,
        helpSince: '5.0.0',
      }),
      configGet(config),
      configSet(config, lifecycle, log),
      command({
        name: 'config|resetstat',
        summary: 'Clear the statistics that INFO reports.',
        since: '2.0.0',
        arity: 2,
        flags: ['admin', 'noscript', 'loading', 'stale'],
        tips: ['request_policy:all_nodes', 'response_policy:all_succeeded'],
        run({ reply }) {
          for (const each of commands.installed) each.stats = new CommandStats();
          gate.stats = new KeyspaceStats();
          stats.reset();
          reply.ok();
        },
      }),
    ]);
  },
};
