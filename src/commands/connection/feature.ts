import { command } from '../../engine/dispatch/command.ts';
import type { Feature } from '../../engine/engine.ts';
import { clientKillCommand } from './client-kill.ts';
import { clientListingCommands } from './client-listing.ts';
import { clientOptionCommands } from './client-options.ts';
import { clientWaitingCommands } from './client-waiting.ts';
import { closeIdleClients, timeout } from './idle-timeout.ts';

const container = command({
  name: 'client',
  summary: 'Inspect and control connections.',
  since: '2.4.0',
  arity: -2,
  flags: ['sentinel'],
  categories: [],
  isContainer: true,
  helpSince: '5.0.0',
});

export const clientCommands: Feature = {
  settings: [timeout],
  install(engine) {
    const { background, clientList, commands, config, connections, pauses, timer, watches } = engine;
    commands.add('connection', [
      container,
      ...clientOptionCommands,
      ...clientListingCommands(engine),
      ...clientWaitingCommands(connections, pauses),
      clientKillCommand(engine),
    ]);
    clientList.addFields((client) => ({ watch: watches.keyCountOf(client) }));
    clientList.addFlags((client) => (watches.isBroken(client) ? 'd' : ''));
    connections.clientReset.listen((client) => {
      if (client.redirects === 'writes') client.redirects = 'all';
    });
    closeIdleClients({ background, config, connections, timer });
  },
};
