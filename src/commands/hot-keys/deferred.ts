import { command } from '../../engine/dispatch/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { ProcessUsage } from '../../engine/host.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { SLOT_COUNT, slotsIn } from '../../protocol/slots.ts';
import { writeTree } from '../reply-tree.ts';
import { trackingOptionsOf } from './options.ts';
import { Session } from './session.ts';

/** The slots that this node serves, in order. Undefined outside a cluster. */
export type ServedSlots = () => readonly number[] | undefined;

export function installHotKeys(engine: Engine, usage: ProcessUsage, servedSlots: ServedSlots): void {
  const { background, commands, info } = engine;
  const shared = { since: '8.6.0', arity: 2, flags: ['admin', 'noscript'], tips: ['request_policy:special'] } as const;
  let session: Session | undefined;
  for (const signal of [background.tick, background.timeJumped]) signal.listen(() => session?.stopIfDue());
  info.add('Hotkeys', () => ({
    ...(session && {
      'hotkeys-tracking-active': Number(session.isActive),
      'hotkeys-cmd-cpu-time': Math.floor(session.overheadMs),
    }),
  }));

  commands.add('server', [
    command({
      name: 'hotkeys',
      summary: 'Find the keys that take the most CPU time or traffic.',
      since: '8.6.0',
      helpSince: '8.6.1',
      arity: -2,
      flags: [],
      isContainer: true,
    }),
    command({
      ...shared,
      name: 'hotkeys|start',
      summary: 'Start tracking, and forget the last results.',
      syntax: 'METRICS count [CPU] [NET] [COUNT k] [DURATION seconds] [SAMPLE ratio] [SLOTS count slot [slot ...]]',
      arity: -2,
      run({ args, reply }) {
        if (session?.isActive) throw new CommandError('ERR hotkey tracking session already in progress');
        session = new Session(engine, usage, trackingOptionsOf(args, servedSlots()));
        reply.ok();
      },
    }),
    command({
      ...shared,
      name: 'hotkeys|stop',
      summary: 'Stop tracking, and keep the results.',
      run({ reply }) {
        if (!session?.isActive) return reply.null();
        session.stop();
        reply.ok();
      },
    }),
    command({
      ...shared,
      name: 'hotkeys|get',
      summary: 'Get the hottest keys so far.',
      tips: ['nondeterministic_output', 'request_policy:special', 'response_policy:special'],
      run: ({ reply }) =>
        writeTree(reply, session ? [session.report(servedSlots() ?? slotsIn([[0, SLOT_COUNT - 1]]))] : null),
    }),
    command({
      ...shared,
      name: 'hotkeys|reset',
      summary: 'Forget the results of tracking that has stopped.',
      run({ reply }) {
        if (session?.isActive) throw new CommandError('ERR hotkey tracking session in progress, stop tracking first');
        session = undefined;
        reply.ok();
      },
    }),
  ]);
}
