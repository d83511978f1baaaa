import type { LessonText } from '../lesson.ts';

const labels = {
  noTrials: 'Run the step to put load on the database.',
  legend: (ms: number) =>
    `Each bar is ${ms} ms of traffic. Grey is the requests, and colour those that reached the database.`,
  requests: 'Requests',
  queries: 'DB queries',
  peak: 'Peak',
  keys: 'Keys in Redis',
};

export type Labels = typeof labels;

export const en: LessonText<Labels> = {
  name: 'Caching',
  title: 'Three ways a cache fails',
  help: '`redis` is the server. `db` is a make-believe database with the 100 ids in `db.ids`, and `db.find(id)` takes 20 ms. `measure(label, read, visitors)` empties Redis and warms the cache. Then, 30 times, it calls `read` for all the ids that `visitors()` returns.',
  steps: [
    {
      title: 'Avalanche: all expire at once',
      intro:
        'A cache shields a database. Here 100 products were cached at the same moment, as after a deploy, and all are in demand. The same traffic runs through a cache that is written by hand, and then through the toolkit’s.',
      outcome:
        'By hand, the entries expire together, and the database gets the whole load in one blow, again and again. `jitter` shortens each entry’s life by a random share, so they drift apart. There are more queries in all, but a database falls over at its peak.',
      experiment:
        'Set `jitter` to 0, and the spikes are back. The default is 0.1, which is plenty when a TTL is minutes long.',
    },
    {
      title: 'Breakdown: a hot key expires',
      intro:
        'Now every visitor wants the same product. When its entry expires, all who arrive before the reload has ended will miss.',
      outcome:
        'By hand, a hundred visitors miss together and run the same query a hundred times. With the toolkit, the first takes a lease in Redis and loads, while the others wait for its result. That is one query, however many processes there are.',
      experiment:
        'Add `neverExpire: true`. Readers then get the old value at once, while one of them reloads it in the background.',
    },
    {
      title: 'Penetration: ids that do not exist',
      intro:
        'A crawler or an attacker asks for made-up ids. The database has no such row, so there is nothing to cache, and the next request misses too.',
      outcome:
        'By hand, every request reaches the database. The toolkit first asks a Bloom filter, a bitmap in Redis that is built from the real ids. It never rejects one of those, and lets through about one in a hundred of the others.',
      experiment:
        'Delete the `bloom` line. The toolkit still remembers each miss, but that is no help when no id comes twice: watch the keys in Redis pile up.',
    },
  ],
  labels,
};
