import type { Step } from '../lesson.ts';

function withToolkit(alice: string, write: string): string {
  return `const job = (busy) => (me) =>
  createLocks(me.redis).withLock(
    'invoice', { ttlMs: 1200, waitMs: 9000 },
    async ({ token }) => {
      await busy(me);
      ${write};
    });
start('Alice', job((me) => ${alice}));
await sleep(400);
start('Bob', job((me) => me.work(600)));`;
}

export const steps: readonly Step[] = [
  {
    stage: 'lockHolders',
    script: `const job = (workMs) => async (me) => {
  const { call } = me.redis;
  const take = ['SET', 'lock', me.name, 'NX', 'PX', 1200];
  while (!(await call(...take))) await sleep(50);
  await me.work(workMs);
  store.write(me);
  await call('DEL', 'lock');
};
start('Alice', job(1800));
await sleep(400);
start('Bob', job(1100));`,
    sources: ['src/commands/strings/set.ts'],
  },
  {
    stage: 'lockHolders',
    script: withToolkit('me.work(2600)', 'store.write(me)'),
    sources: ['src/toolkit/watchdog.ts', 'src/toolkit/locks/lock-node.ts'],
  },
  {
    stage: 'lockHolders',
    script: withToolkit('me.pause(3000)', 'store.write(me)'),
    sources: ['src/toolkit/locks/locks.ts'],
  },
  {
    stage: 'lockHolders',
    script: withToolkit('me.pause(3000)', 'store.write(me, token)'),
    sources: ['src/toolkit/locks/lock-node.ts', 'src/toolkit/redis/script.ts'],
  },
];
