import type { LessonText } from '../lesson.ts';
import { nodeLabels } from '../nodes/en.ts';

const labels = {
  ...nodeLabels,
  sentinelsName: 'The master that each sentinel names',
  goodReplicas: (good: number, needed: number) => `Good replicas: ${good}, needs ${needed}`,
  twoMasters: (names: string[]) => `Split brain: ${names.join(' and ')} both act as the master.`,
  lost: (keys: string[]) => `Acknowledged, then lost: ${keys.join(', ')}`,
};

export type Labels = typeof labels;

export const en: LessonText<Labels> = {
  name: 'Split brain',
  title: 'Replication and split brain',
  help: 'Start each command with a node: `A>`, `B>`, `C>`, a sentinel from `S1>` to `S3>`, `master>` for the one that the sentinels name, or `all>` for A, B and C. The actions are `!cut A` (with more names, those stay together), `!heal`, `!crash A`, `!restart A`, and `!settle`, which waits until the nodes agree.',
  steps: [
    {
      title: 'Replicas copy the master',
      intro:
        'A is a master with the replicas B and C. Three sentinels watch it, and will promote a replica if it fails. The master answers a write at once and sends it on afterwards: replication is asynchronous.',
      outcome:
        'The write reached both replicas, which `WAIT` confirmed by answering 2. A replica serves reads and refuses writes, so there is only one history.',
      experiment:
        'Change the second line to `A> WAIT 3 1000`. After a second it answers with the two replicas that it has.',
    },
    {
      title: 'Cut the master off',
      intro:
        'Now the network fails between A and the other nodes, while a client can still reach A. To the sentinels, that looks just like a crash.',
      outcome:
        'The sentinels promoted a replica, and A never heard of it. There are two masters, and both answer `OK`. This is a split brain: the keys in amber exist only on A.',
      experiment:
        'Use `!cut A S1 S2`, and `!wait 5` in place of `!settle`. One sentinel alone can promote nobody, so A stays the only master.',
    },
    {
      title: 'Heal, and lose writes',
      intro: 'Repair the network. The two histories have diverged, and Redis does not merge them.',
      outcome:
        'The sentinels made A a replica, and it replaced its data with the new master’s. Orders 2 and 3 were acknowledged, and now exist nowhere. No client got an error.',
      experiment:
        'Add `A> SET order:5 paid`. A client that still writes to A now gets `READONLY`, and should ask the sentinels for the master.',
    },
    {
      title: 'Prevent it',
      intro:
        'Start again, with one rule: a master takes writes only while at least one replica has answered it in the last two seconds. Every node gets the rule, since any may become the master.',
      outcome:
        'A noticed that it was alone, and answered `NOREPLICAS`. The client knew that its write had failed and sent it to the new master, so nothing was lost. The price is availability: a master without replicas takes no writes.',
      experiment: 'Use `!cut B C`. A is healthy and is still the master, and refuses the writes all the same.',
    },
    {
      title: 'A short window remains',
      intro:
        'The master needs a few seconds to notice that its replicas are gone. Write at once after the cut, and ask `WAIT` whether any replica has the write.',
      outcome:
        'The write was accepted, and lost: `min-replicas-to-write` limits the loss to a few seconds, but does not end it. `WAIT` answered 0, so this client knew not to rely on it. Use `WAIT` after the writes that matter.',
      experiment: 'Delete the `!cut A` line, and see what `WAIT` answers then.',
    },
  ],
  labels,
};
