import type { LessonText } from '../lesson.ts';

const labels = {
  noProcesses: 'Run the step to start Alice and Bob.',
  working: 'working',
  paused: 'paused',
  lock: 'Lock',
  store: 'Store',
  refused: 'refused',
  legend: 'The lock’s height is its TTL in Redis, and its colour is its owner. A dotted line is a process that waits.',
  holds: (writer: string) => `The store holds what ${writer} wrote.`,
};

export type Labels = typeof labels;

export const en: LessonText<Labels> = {
  name: 'Locks',
  title: 'Locks and fencing tokens',
  help: '`start(name, program)` starts a make-believe process, and gives the program `me`. `me.redis` is its client, and `me.work(ms)` takes time. `me.pause(ms)` also holds back all that it sends to Redis. `store.write(me, token)` writes to a store that refuses a token lower than one it has seen. The picture follows the key whose name starts with `lock`.',
  steps: [
    {
      title: 'A lock that runs out',
      intro:
        'Alice and Bob must take turns to update an invoice. `SET NX` lets only one of them create the lock’s key, and `PX` frees it if its holder dies. But Alice’s work takes longer than she thought.',
      outcome:
        'The lock expired while Alice was working, and Bob took it, so both were at work together. Then Alice’s `DEL` removed a lock that was Bob’s, and he went on without one.',
      experiment: 'Shorten Alice’s work to 800. All looks well, which is how such code gets into production.',
    },
    {
      title: 'A watchdog renews it',
      intro:
        'The toolkit’s lock has a random owner, and only that owner can renew or delete it. While the work runs, a watchdog renews it four times in each TTL.',
      outcome:
        'Alice worked for more than twice the TTL, and kept the lock: each tooth in the picture is a renewal. Bob waited his turn. The TTL now only says how long the lock outlives a holder that has died.',
      experiment: 'Set `waitMs` to 500. Bob gives up with a `LockBusyError`.',
    },
    {
      title: 'A pause stops the watchdog too',
      intro:
        'A process can stand still at any line, for a long garbage collection or because its machine was suspended. Alice takes the lock, and pauses just before she writes.',
      outcome:
        'No renewal came, the lock expired, and Bob did his work. Then Alice woke up and overwrote it with her stale result. She got a `LockLostError`, but only afterwards. Checking the lock before the write is no cure, since the pause can come right after the check.',
      experiment:
        'Raise `ttlMs` to 4000. That outlasts this pause, but not a longer one, and a crashed holder now blocks the others for longer.',
    },
    {
      title: 'The fencing token stops her',
      intro:
        'Only the store can refuse a late write. Each grant of the lock comes with a token that is higher than all before it. The store remembers the highest that it has seen, as in `UPDATE … WHERE token <= $1`. One argument is all that changes.',
      outcome:
        'Alice paused and woke up as before. But the store had seen Bob’s higher token, and refused her write. The lock keeps holders from getting in each other’s way, and the token keeps the data right when the lock fails.',
      experiment:
        'Add a line that starts Carol, with the same job as Bob. Whoever gets the lock later has the higher token.',
    },
  ],
  labels,
};
