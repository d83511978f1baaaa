import type { Client } from '../../engine/clients/client.ts';
import { type Command, command } from '../../engine/dispatch/command.ts';
import type { Guard } from '../../engine/dispatch/guards.ts';
import type { Feature } from '../../engine/engine.ts';
import type { Clock } from '../../engine/host.ts';
import type { Args } from '../../protocol/args.ts';
import { decodeLatin1 } from '../../protocol/bytes.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { Slice } from '../../protocol/slice.ts';
import { quote } from '../../protocol/words.ts';
import { shownArgument } from './shown-argument.ts';

/** A whole argument could be longer than a string may be. */
const PIECE_BYTES = 64 * 1024;

const keyspaceGuard: Guard = (client, command) =>
  client.isMonitor && (command.hasEffects || command.has('readonly'))
    ? "ERR Replica can't interact with the keyspace"
    : undefined;

/**
 * Most commands are shown once they have run, so EXEC follows its queue. A script must come before
 * the commands that it calls, and a command that blocks is shown when it arrives.
 */
function isShownFirst(command: Command): boolean {
  return command.has('blocking') || (command.group === 'scripting' && command.has('skip_monitor'));
}

function originOf({ kind, connection }: Client): string {
  if (kind === 'script' || !connection) return 'lua';
  const { transport } = connection;
  return transport.kind === 'unix' ? `unix:${transport.localAddress.replace(/:0$/, '')}` : transport.remoteAddress;
}

/** The clients that see every command. */
class Monitors {
  readonly clients = new Set<Client>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  readonly onStarting = (client: Client, command: Command, args: Args): void => {
    if (isShownFirst(command) && !client.wait) this.#show(client, command, args);
  };

  readonly onFinished = (client: Client, command: Command, args: Args): void => {
    if (!isShownFirst(command) && !command.has('skip_monitor')) this.#show(client, command, args);
  };

  #show(client: Client, command: Command, args: Args): void {
    if (command.has('admin') || client.kind === 'loader') return;
    this.#send(`+${(this.#clock.nowUs() / 1e6).toFixed(6)} [${client.db.index} ${originOf(client)}]`);
    for (let i = 0; i < args.count; i++) {
      const bytes = shownArgument(command, args, i).toBuffer();
      this.#send(' "');
      for (let at = 0; at < bytes.length; at += PIECE_BYTES)
        this.#send(quote(decodeLatin1(bytes, at, at + PIECE_BYTES)).slice(1, -1));
      this.#send('"');
    }
    this.#send('\r\n');
  }

  #send(text: string): void {
    const bytes = Slice.of(text);
    for (const monitor of this.clients) monitor.outOfBand().encoded(bytes);
  }
}

export const monitoring: Feature = {
  install({ clock, commands, connections, executor, guards }) {
    const monitors = new Monitors(clock);

    const setMonitor = (client: Client, isMonitor: boolean): void => {
      if (client.isMonitor === isMonitor) return;
      client.isMonitor = isMonitor;
      if (isMonitor) monitors.clients.add(client);
      else monitors.clients.delete(client);
      const isWatched = monitors.clients.size > 0;
      executor.starting.toggle(monitors.onStarting, isWatched);
      executor.finished.toggle(monitors.onFinished, isWatched);
      guards.toggle('role', keyspaceGuard, isWatched);
    };
    connections.clientReset.listen((client) => setMonitor(client, false));

    commands.add('server', [
      command({
        name: 'monitor',
        summary: 'Receive every command that the server runs from now on.',
        since: '1.0.0',
        arity: 1,
        flags: ['admin', 'noscript', 'loading', 'stale'],
        run({ client, reply }) {
          if (client.isMonitor || client.kind === 'replica') return;
          if (!client.canBlock) throw new CommandError("ERR MONITOR isn't allowed for DENY BLOCKING client");
          setMonitor(client, true);
          reply.ok();
        },
      }),
    ]);
  },
};
