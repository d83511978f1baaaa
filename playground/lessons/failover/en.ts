import type { LessonText } from '../lesson.ts';
import { nodeLabels } from '../nodes/en.ts';

const labels = {
  ...nodeLabels,
  opinions: {
    ok: (master: string) => `${master} is the master`,
    sdown: (master: string) => `Suspects ${master}`,
    odown: (master: string) => `Agrees ${master} is down`,
  },
  slotLine: 'The 16,384 slots and their owners',
  epoch: (epoch: number) => `Epoch ${epoch}`,
  health: { suspected: 'Suspected', failed: 'Marked as failed' },
  migrating: (slot: number, to: string) => `Moving ${slot} to ${to}`,
  importing: (slot: number) => `Importing ${slot}`,
  story: 'From the logs',
  milestones: {
    suspects: (node: string) => `suspected ${node}`,
    agrees: (node: string) => `agreed that ${node} is down`,
    votes: (node: string) => `voted for ${node}`,
    leads: (_node: string): string => 'became the leader',
    promotes: (node: string) => `promoted ${node}`,
    switches: (node: string) => `switched to ${node}`,
    demotes: (node: string) => `made ${node} a replica`,
    fails: (node: string) => `marked ${node} as failed`,
    stands: (epoch: string) => `stood in epoch ${epoch}`,
    wins: (_nobody: string): string => 'won, and became a master',
    follows: (node: string) => `became a replica of ${node}`,
    claims: (epoch: string) => `moved on to epoch ${epoch}`,
  },
};

export type Labels = typeof labels;

export const en: LessonText<Labels> = {
  name: 'Failover',
  title: 'Sentinel and Cluster',
  help: 'Start each command with a node’s name, such as `A>`. With Sentinel, `master>` is the node that the sentinels name. `$B.id` and `$B.port` are a node’s ID and port. The actions are `!crash A`, `!restart A`, `!cut A`, `!heal`, and `!settle`, which waits up to 20 seconds until the nodes agree.',
  steps: [
    {
      title: 'Sentinels replace a master',
      intro:
        'Three sentinels ping the master A. Here they suspect it after 1.5 seconds of silence, in place of the usual 30. Kill A, and follow what they log.',
      outcome:
        'A sentinel first suspects on its own (`sdown`). When a quorum of two agrees (`odown`), they elect a leader, with one vote each in an epoch, and try again if the votes split. The leader promotes the replica with the most data. Clients learn the new address by asking a sentinel.',
      experiment: 'Add `!crash S2` and `!crash S3` before A’s crash. S1 suspects A, but can do nothing alone.',
    },
    {
      title: 'The old master returns',
      intro: 'Write something new, and start A again. Its own files still say that it is the master.',
      outcome:
        'A came back as a master, and a sentinel told it to follow the new one. It has caught up on what it missed. The roles do not switch back.',
      experiment:
        'End the script with `S1> SENTINEL FAILOVER mymaster`, which forces a failover without waiting for any agreement.',
    },
    {
      title: 'A cluster shares out slots',
      intro:
        'A cluster spreads its keys over several masters. Each key hashes to one of 16,384 slots, and each slot has one owner. Here A, B and C own a third each, and each has a replica.',
      outcome:
        '`tea` is in slot 3216, which A owns. `bob` is in slot 8955, so A answered `MOVED` with B’s address: a node never forwards a command. A cluster client remembers the map, and goes straight to the owner.',
      experiment:
        'Add `B> MSET bob:a 1 bob:b 2`, which fails with `CROSSSLOT`. Then write `{bob}:a` and `{bob}:b`: only the part in braces is hashed.',
    },
    {
      title: 'The masters vote',
      intro:
        'A cluster needs no sentinels, since its nodes ping each other and gossip about who is silent. Kill A, and later bring it back.',
      outcome:
        'Once most masters suspected A, it counted as failed. Its replica A2 asked for votes, got those of B and C, and took A’s slots under a new epoch. When A returned with its older epoch, its claim lost, and it became a replica.',
      experiment:
        'Replace the script with `A2> CLUSTER FAILOVER`. That is the planned way, in which A pauses until A2 has every write.',
    },
    {
      title: 'Move a slot',
      intro:
        'To rebalance, a cluster moves slots while it serves them. Move slot 8955 from B to C, one key at a time, and ask B for a key both halfway and at the end.',
      outcome:
        'Halfway, B answered `ASK`: try C for this one command, but keep your map. At the end it answered `MOVED`: the slot is C’s for good. C raised its epoch, so that its claim wins on every node.',
      experiment:
        'After the first `GET`, add `C> ASKING` and `C> GET {bob}:cart`. Without `ASKING`, C sends you back to B.',
    },
  ],
  labels,
};
