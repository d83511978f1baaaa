import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Tracking } from '../../engine/tracking/tracking.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { CLIENT_FLAGS } from '../connection/client-options.ts';
import { setOf, writeTree } from '../reply-tree.ts';
import { checkedMode, parseOptions, type TrackingOptions } from './options.ts';

function switchTracking(tracking: Tracking, options: TrackingOptions, { args, client, reply }: Call): void {
  if (args.is(2, 'off')) {
    tracking.stop(client);
    return reply.ok();
  }
  if (!args.is(2, 'on')) throw SYNTAX_ERROR;
  const mode = checkedMode(options, tracking.trackers.get(client.id));
  tracking.broadcasts.requireRoomFor(options.prefixes);
  const tracker = tracking.start(client);
  tracker.mode = mode;
  tracker.redirectId = options.redirectId;
  tracker.isRedirectBroken = false;
  tracker.isNoLoop = options.switches.has('noloop');
  if (mode === 'bcast')
    for (const prefix of options.prefixes.length > 0 ? options.prefixes : [''])
      tracking.broadcasts.follow(tracker, prefix);
  reply.ok();
}

function exceptNextCommand({ trackers, excepted }: Tracking, { args, client, reply }: Call): void {
  const tracker = trackers.get(client.id);
  if (!tracker) {
    throw new CommandError(
      'ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled',
    );
  }
  if (!args.is(2, 'yes') && !args.is(2, 'no')) throw SYNTAX_ERROR;
  const [answer, mode] = args.is(2, 'yes') ? ['YES', 'OPTIN'] : ['NO', 'OPTOUT'];
  if (tracker.mode !== mode.toLowerCase())
    throw new CommandError(`ERR CLIENT CACHING ${answer} is only valid when tracking is enabled in ${mode} mode.`);
  excepted.add(tracker);
  reply.ok();
}

function describeTracking({ trackers, excepted }: Tracking, { client, reply }: Call): void {
  const tracker = trackers.get(client.id);
  const flags = [tracker ? 'on' : 'off'];
  if (tracker && tracker.mode !== 'default') flags.push(tracker.mode);
  if (tracker && tracker.mode !== 'default' && excepted.has(tracker))
    flags.push(tracker.mode === 'optin' ? 'caching-yes' : 'caching-no');
  if (tracker?.isNoLoop) flags.push('noloop');
  if (tracker?.isRedirectBroken) flags.push('broken_redirect');
  const prefixes = [...(tracker?.prefixes ?? [])].sort();
  writeTree(reply, { flags: setOf(flags), redirect: tracker?.redirectId ?? -1, prefixes });
}

/** The subcommands of CLIENT that control client-side caching. */
export function trackingCommands(tracking: Tracking, isConnected: (clientId: number) => boolean): CommandSpec[] {
  return [
    command({
      name: 'client|tracking',
      summary: 'Start or stop hearing when keys that this client may have cached change.',
      syntax: '<ON | OFF> [REDIRECT client-id] [PREFIX prefix [PREFIX prefix ...]] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]',
      since: '6.0.0',
      arity: -3,
      flags: CLIENT_FLAGS,
      run: (call) => switchTracking(tracking, parseOptions(call, isConnected), call),
    }),
    command({
      name: 'client|caching',
      summary: 'Say whether the keys of the next command are tracked, in OPTIN or OPTOUT mode.',
      syntax: '<YES | NO>',
      since: '6.0.0',
      arity: 3,
      flags: CLIENT_FLAGS,
      run: (call) => exceptNextCommand(tracking, call),
    }),
    command({
      name: 'client|getredir',
      summary: 'Give the ID of the client that gets the invalidations: 0 for this one, -1 without tracking.',
      since: '6.0.0',
      arity: 2,
      flags: CLIENT_FLAGS,
      run: ({ client, reply }) => reply.integer(tracking.trackers.get(client.id)?.redirectId ?? -1),
    }),
    command({
      name: 'client|trackinginfo',
      summary: "Describe this client's tracking.",
      since: '6.2.0',
      arity: 2,
      flags: CLIENT_FLAGS,
      run: (call) => describeTracking(tracking, call),
    }),
  ];
}
