import type { LessonText } from '../lesson.ts';

const labels = {
  clock: 'Clock',
  advance: (seconds: number) => `+${seconds} s`,
  noKeys: 'The server has no keys yet.',
  noTtl: 'never expires',
  left: (seconds: number) => `${seconds} s left`,
  stale: 'expired, still in memory',
  deleted: { lazy: 'deleted by a command', active: 'deleted by the sweep' },
  idle: 'Idle seconds',
  frequency: 'Use counter',
  evicted: (count: number) => `${count} evicted`,
};

export type Labels = typeof labels;

export const en: LessonText<Labels> = {
  name: 'Eviction',
  title: 'Expiry and eviction',
  help: '`!advance 15` moves the server’s clock by 15 seconds. From step 3 on, a command goes to both servers unless it starts with `lru>` or `lfu>`, and `$page` is 60,000 bytes of text.',
  steps: [
    {
      title: 'A key can have a deadline',
      intro:
        '`EX 10` stores a moment with the key: now plus ten seconds. This server’s clock stands still until you move it, with `!advance` or with the buttons in the picture.',
      outcome:
        '`code` passed its deadline, and the server deleted it without being asked. `session` has 45 seconds left, and `user` has no deadline at all. Move the clock on to see `session` go.',
      experiment:
        'Add `SET session bob` before the clock moves. A plain `SET` removes the deadline, unless you give it `KEEPTTL`.',
    },
    {
      title: 'Expired is not yet deleted',
      intro:
        'No timer waits for each key. Ten times a second the server samples the keys that have a TTL, and deletes those that are due. This step turns that sweep off, to show the other way in which a key goes.',
      outcome:
        'Four keys expired, and `DBSIZE` still counted them. `GET` checked the deadline of `otp:1`, deleted it and answered nil, so a client never sees an expired value. The other three hold their memory until somebody asks for them. That is what the sweep is for.',
      experiment: 'End the script with `DEBUG SET-ACTIVE-EXPIRE 1`, and watch the sweep collect the rest.',
    },
    {
      title: 'Two ways to rank keys',
      intro:
        'At `maxmemory`, a server must evict keys to take new ones. These two have 1 MB each and get the same commands. One gives up the least recently used key (LRU), and the other the least frequently used (LFU). First, make four keys popular.',
      outcome:
        'LRU remembers only when a key was last used, so the hot keys, idle for 20 seconds, look worse than items that nobody has read. LFU keeps a counter that starts at 5 and rises ever more slowly, and there the hot keys lead.',
      experiment:
        'Change `100 TOUCH` to `5000 TOUCH`. The counter is logarithmic, which lets eight bits count to a million.',
    },
    {
      title: 'A scan floods the cache',
      intro:
        'A batch job now writes 14 keys that will never be read again. They do not all fit. Which keys does each server give up?',
      outcome:
        'LRU evicted all four hot keys, since they were the oldest. LFU kept them, and gave up keys that were used once. Neither sorts all its keys: it samples `maxmemory-samples` of them and evicts the worst. That is 5 by default and 64 here.',
      experiment:
        'Start the script with `lru> CONFIG SET maxmemory-policy noeviction`. That is the default policy, and it refuses writes instead.',
    },
    {
      title: 'Popularity fades',
      intro:
        'If counters only rose, yesterday’s hot keys would stay for ever. So a counter loses one for each idle minute. Let twenty minutes pass, and write today’s keys.',
      outcome:
        'The old counters fell to 0, below the 5 of a new key, so LFU evicted the once hot keys too. LFU suits a stable set of popular keys, and LRU suits data whose newest part is the most wanted.',
      experiment:
        'Start the script with `CONFIG SET lfu-decay-time 0`. The counters never fall, and the hot keys stay.',
    },
  ],
  labels,
};
