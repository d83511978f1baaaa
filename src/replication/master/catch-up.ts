import type { Engine } from '../../engine/engine.ts';
import type { History } from '../history.ts';
import type { Replica } from './replica.ts';
import type { Replicas } from './replicas.ts';

/** Has a shutdown wait until the replicas have every write, and say which of them do not. */
export function catchUpBeforeShutdown(
  { lifecycle, log }: Pick<Engine, 'lifecycle' | 'log'>,
  history: History,
  replicas: Replicas,
  requestAcks: () => void,
): void {
  const followers = (): Replica[] =>
    replicas.all.filter(({ sendsAcks, introduction }) => sendsAcks && !introduction.isRdbOnly);
  const lagging = (): Replica[] => followers().filter(({ ackedOffset }) => Math.max(ackedOffset, 0) < history.offset);
  let hasAsked = false;

  lifecycle.catchUps.push(() => {
    if (lagging().length === 0) return true;
    if (!hasAsked) requestAcks();
    hasAsked = true;
    return false;
  });

  lifecycle.shutdownFailed.listen(() => {
    hasAsked = false;
  });

  lifecycle.shutdownSteps.unshift(() => {
    for (const { name, ackedOffset, lagSeconds, state } of lagging()) {
      const offset = Math.max(ackedOffset, 0);
      log(
        'notice',
        `Lagging replica ${name} reported offset ${offset} behind master, lag=${lagSeconds}, state=${state}.`,
      );
    }
    const { length } = followers();
    if (length > 0) log('notice', `${length - lagging().length} of ${length} replicas are in sync when shutting down.`);
  });
}
