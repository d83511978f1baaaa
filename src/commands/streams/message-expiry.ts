import type { Engine } from '../../engine/engine.ts';

const MESSAGES_PER_STEP = 256;

/** Has streams forget their producers' old messages in the background. XADD ignores those that still wait for it. */
export function expireMessages({ background, keyspace: { databases, gate } }: Engine): void {
  const step = (): boolean => databases.some(({ keys }) => keys.streams.expireNext(gate.time.nowMs, MESSAGES_PER_STEP));
  background.tick.listen(() => {
    if (step()) background.add(step);
  });
  background.timeJumped.listen(() => {
    while (step());
  });
}
