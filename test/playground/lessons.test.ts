import { describe, expect, onTestFinished, test } from 'vitest';
import { totalsOf } from '../../playground/lessons/caching/trial.ts';
import { firstOnStage } from '../../playground/lessons/lesson.ts';
import { STAGES } from '../../playground/lessons/stages.ts';
import { STEPS } from '../../playground/lessons/steps.ts';

/** Runs a script, and gives the stage's view with the replies. */
async function play(stage, script) {
  const replies = [];
  const print = ({ kind, text }) => ['reply', 'error'].includes(kind) && replies.push(text);
  await stage.run(script, { isWatching: false, print });
  return { view: structuredClone(await stage.look()), replies };
}

/** What each step of a stage shows, from the one with this number on. `edit` changes the last one's script. */
async function follow(lesson, first, last = first, edit = (script) => script) {
  const steps = STEPS[lesson];
  expect(firstOnStage(steps, last - 1)).toBe(first - 1);
  const stage = await STAGES[steps[first - 1].stage]();
  try {
    const seen = [];
    for (let number = first; number <= last; number++) {
      const { script } = steps[number - 1];
      seen.push(await play(stage, number === last ? edit(script) : script));
    }
    return seen;
  } finally {
    await stage.close();
  }
}

const namesOf = (things) => things.map(({ name }) => name);
const milestonesOf = ({ episodes }) => episodes.flatMap(({ milestones }) => milestones);
const find = (things, name) => things.find((thing) => thing.name === name);

describe.concurrent('the lessons do what their texts say', () => {
  test('a set goes from an intset to a listpack to a table, and not back', async () => {
    const [integers, mixed, grown, shrunk] = await follow('encodings', 1, 4);
    expect(integers.view[0].layout.elements).toEqual([
      { text: '10', hex: '0a 00' },
      { text: '20', hex: '14 00' },
      { text: '30', hex: '1e 00' },
    ]);
    expect(integers.replies).toEqual(['(integer) 3', '"intset"', `(integer) ${integers.view[0].bytes}`]);
    expect(mixed.view[0].layout.elements[3]).toEqual({ text: 'tea', hex: '83 74 65 61' });
    const { history, layout } = grown.view[0];
    const jump = history.findIndex(({ encoding }) => encoding === 'hashtable');
    expect(history[jump].length).toBe(13);
    expect(history[jump].bytes).toBeGreaterThan(3 * history[jump - 1].bytes);
    expect(new Set(layout.buckets.flat()).size).toBe(21);
    expect(shrunk.view).toMatchObject([
      { name: 'tags', length: 5, encoding: 'hashtable' },
      { name: 'tags:rebuilt', length: 5, encoding: 'listpack' },
    ]);
  });

  test('hashes, sorted sets and lists start as listpacks too', async () => {
    const [[{ view }], [long]] = await Promise.all([
      follow('encodings', 5),
      follow('encodings', 5, 5, (script) => script.replace(/Ada|bob/g, 'x'.repeat(65))),
    ]);
    expect(find(view, 'user').layout.elements.map(({ text }) => text)).toEqual(['name', 'Ada', 'born', '1815']);
    expect(find(view, 'board').layout.elements.map(({ text }) => text)).toEqual(['ada', '10', 'bob', '20']);
    expect(find(view, 'queue').layout.nodes.map(({ count }) => count)).toEqual([4, 4, 2]);
    expect(find(long.view, 'user')).toMatchObject({ encoding: 'hashtable', layout: { buckets: [['name', 'born']] } });
    expect(find(long.view, 'board')).toMatchObject({ encoding: 'skiplist', layout: { kind: 'table' } });
  });

  test('an expired key is deleted by the sweep, or else by the command that finds it', async () => {
    const [swept, unswept] = await follow('expiry', 1, 2);
    expect(swept.replies.slice(-2)).toEqual(['(nil)', '(integer) 45']);
    expect(find(swept.view.keys, 'code').deleted.how).toBe('active');
    expect(unswept.replies.slice(-3)).toEqual(['(integer) 6', '(nil)', '(integer) 5']);
    expect(find(unswept.view.keys, 'otp:1').deleted.how).toBe('lazy');
    expect(find(unswept.view.keys, 'otp:2')).toEqual({ name: 'otp:2', sinceMs: 15_000, expiresAtMs: 25_000 });
  });

  test('a scan costs LRU its hot keys, and LFU keeps them until they have cooled', async () => {
    const [filled, scanned, later] = await follow('expiry', 3, 5);
    const [lru, lfu] = filled.view.servers;
    expect([lru.evictedCount, lfu.evictedCount]).toEqual([0, 0]);
    expect([find(lru.keys, 'hot:1').idleSeconds, find(lru.keys, 'item:1').idleSeconds]).toEqual([20, 10]);
    expect(find(lfu.keys, 'hot:1').frequency).toBeGreaterThan(find(lfu.keys, 'item:1').frequency);
    expect(scanned.replies.slice(-2)).toEqual(['(integer) 0', '(integer) 4']);
    expect(later.replies.slice(-2)).toEqual(['(integer) 0', '(integer) 0']);
  });

  test('the AOF has the effects of writes, outlives a crash and shrinks in a rewrite', async () => {
    const [written, restarted, rewritten] = await follow('persistence', 1, 3);
    const linesOf = ({ view }, ending) => view.files.find(({ name }) => name.endsWith(ending)).lines;
    const popped = JSON.parse(written.replies.at(-1));
    expect(linesOf(written, '1.incr.aof')).toEqual([
      'SELECT 0',
      expect.stringMatching(/^SET session ada PXAT \d{13}$/),
      ...Array(3).fill('INCR visits'),
      'SADD raffle ada bob eve',
      `SREM raffle ${popped}`,
    ]);
    expect(restarted.view.memory).toEqual(written.view.memory);
    expect(linesOf(rewritten, '2.base.rdb')).toContain('visits = "203"');
    expect(linesOf(rewritten, '2.incr.aof')).toEqual(['SELECT 0', 'INCR visits']);
    expect(rewritten.view.files).toHaveLength(3);
  });

  test('with snapshots alone, a crash loses what came after the last', async () => {
    const [{ view, replies }] = await follow('persistence', 4);
    expect(replies.slice(-2)).toEqual(['(integer) 8', '"3"']);
    expect(view.files).toMatchObject([{ name: 'dump.rdb', lines: ['visits = "3"'] }]);
  });

  test('a master that is cut off acknowledges writes, and loses them', async () => {
    const [copied, split, healed] = await follow('replication', 1, 3);
    expect(copied.replies).toEqual(['OK', '(integer) 2', '"paid"', expect.stringContaining('READONLY')]);
    expect(split.replies).toEqual(['OK', 'OK', 'OK']);
    expect(split.view.nodes.filter(({ role }) => role === 'master')).toHaveLength(2);
    expect(healed.view.nodes[0]).toMatchObject({
      role: 'replica',
      keys: ['order:1', 'order:4'],
      lostKeys: ['order:2', 'order:3'],
    });
  });

  test('min-replicas-to-write refuses them instead', async () => {
    const [{ view, replies }] = await follow('replication', 4);
    expect(replies.slice(-2)).toEqual([expect.stringContaining('NOREPLICAS'), 'OK']);
    expect(view.nodes).toMatchObject(Array(3).fill({ keys: ['order:2'], lostKeys: [] }));
  });

  test('a write right after the cut is still lost, and WAIT says so', async () => {
    const [{ view, replies }] = await follow('replication', 5);
    expect(replies.slice(-2)).toEqual(['OK', '(integer) 0']);
    expect(view.nodes[0].lostKeys).toEqual(['order:2']);
  });

  test('the sentinels elect a leader, promote a replica and demote the old master', async () => {
    const [failedOver, returned] = await follow('failover', 1, 2);
    const promoted = failedOver.view.nodes.find(({ role }) => role === 'master');
    expect(failedOver.replies.slice(-2)).toEqual([`1) "127.0.0.1"\n2) "${promoted.port}"`, '"books"']);
    const kinds = new Set(milestonesOf(failedOver.view).map(({ kind }) => kind));
    expect([...kinds]).toEqual(['suspects', 'agrees', 'votes', 'leads', 'promotes', 'switches']);
    expect(milestonesOf(failedOver.view)).toContainEqual(
      expect.objectContaining({ kind: 'switches', subject: promoted.name }),
    );
    expect(returned.replies.at(-1)).toBe('"today"');
    expect(milestonesOf(returned.view).at(-1)).toMatchObject({ kind: 'demotes', subject: 'A' });
  });

  test("a cluster redirects, and its masters vote for a failed one's replica", async () => {
    const [routed, failedOver] = await follow('failover', 3, 4);
    const moved = `(error) MOVED 8955 127.0.0.1:${find(routed.view.members, 'B').port}`;
    expect(routed.replies).toEqual(['(integer) 3216', 'OK', '(integer) 8955', moved, 'OK']);
    const [{ members }, milestones] = [failedOver.view, milestonesOf(failedOver.view)];
    expect(find(members, 'A2')).toMatchObject({ role: 'master', slots: [[0, 5460]], keys: ['tea'] });
    expect(find(members, 'A')).toMatchObject({ role: 'replica', master: 'A2' });
    expect(milestones.findLast(({ kind }) => kind === 'votes')).toMatchObject({ subject: 'A2' });
    expect(milestones.at(-1)).toMatchObject({ kind: 'follows', who: ['A'], subject: 'A2' });
  });

  test('a slot that is moving answers ASK, and one that has moved MOVED', async () => {
    const [{ view, replies }] = await follow('failover', 5);
    const target = find(view.members, 'C');
    expect(replies.filter((reply) => reply !== 'OK')).toEqual(
      ['ASK', 'MOVED'].map((word) => `(error) ${word} 8955 127.0.0.1:${target.port}`),
    );
    expect(target).toMatchObject({
      keys: ['{bob}:cart', '{bob}:name'],
      slots: [
        [8955, 8955],
        [10_923, 16_383],
      ],
    });
  });

  const loadsIn = async (step) => (await follow('caching', step))[0].view.map(({ ticks }) => totalsOf(ticks));

  test('jitter flattens an avalanche', async () => {
    const [byHand, toolkit] = await loadsIn(1);
    expect(byHand).toEqual({ requests: 3000, queries: 200, peak: 100 });
    expect(toolkit.peak).toBeLessThan(60);
    expect(toolkit.queries).toBeGreaterThan(byHand.queries);
  });

  test('a hot key is loaded once', async () => {
    const [byHand, toolkit] = await loadsIn(2);
    expect([byHand.peak, toolkit.peak]).toEqual([100, 1]);
  });

  test('a Bloom filter keeps made-up ids from the database', async () => {
    const [byHand, toolkit] = await loadsIn(3);
    expect(byHand.queries).toBe(900);
    expect(toolkit.queries).toBeLessThan(150);
  });

  test.for([
    [1, 'Alice Bob', undefined],
    [2, 'Alice Bob', undefined],
    [3, 'Bob Alice', 'LockLostError'],
    [4, 'Bob', 'LockLostError'],
  ])('in step %i of the locks, the store accepts %s', async ([step, accepted, error]) => {
    const [{ view }] = await follow('locks', step);
    const [alice, bob] = view.processes;
    expect(view.writes.flatMap(({ writer, isAccepted }) => (isAccepted ? writer : [])).join(' ')).toBe(accepted);
    expect(alice.error).toBe(error);
    expect(bob.spans[0].fromMs < alice.spans[0].toMs).toBe(step !== 2);
    expect(new Set(view.lock.flatMap(({ owner }) => owner ?? []))).toEqual(new Set(namesOf(view.processes)));
  });
});

describe.concurrent('the changes that the texts suggest do what they say', () => {
  const append = (lines) => (script) => `${script}\n${lines}`;
  const prepend = (lines) => (script) => `${lines}\n${script}`;
  const replace = (old, lines) => (script) => script.replace(old, lines);

  test.for([
    ['encodings', 1, replace('20', '20 70000'), '"hex":"0a 00 00 00"'],
    [
      'encodings',
      4,
      replace('SUNIONSTORE tags:rebuilt tags', 'COPY tags tags:rebuilt'),
      '"(integer) 1","\\"hashtable\\""]',
    ],
    ['expiry', 1, replace('!advance', 'SET session bob\n!advance'), '"(integer) -1"]'],
    ['expiry', 2, append('DEBUG SET-ACTIVE-EXPIRE 1\n!wait 0.3\nDBSIZE'), '"(integer) 2"]'],
    ['expiry', 4, prepend('lru> CONFIG SET maxmemory-policy noeviction'), 'OOM'],
    ['expiry', 5, prepend('CONFIG SET lfu-decay-time 0'), '"(integer) 0","(integer) 4"]'],
    ['persistence', 1, append('INCRBYFLOAT price 0.1'), 'SET price 0.1 KEEPTTL'],
    ['persistence', 3, prepend('CONFIG SET aof-use-rdb-preamble no'), 'SET visits 203'],
    ['persistence', 4, replace('!crash', 'SAVE\n!crash'), '"\\"8\\""]'],
    [
      'replication',
      4,
      replace('!cut A', '!cut B C'),
      'NOREPLICAS Not enough good replicas to write.","(error) NOREPLICAS',
    ],
    ['failover', 3, append('B> MSET bob:a 1 bob:b 2'), 'CROSSSLOT'],
    ['failover', 5, replace('!wait 2', 'C> ASKING\nC> GET {bob}:cart'), '"OK","\\"2\\""'],
    ['caching', 1, replace('0.5', '0'), /"requests 3000, queries \d+, peak 100"]/],
    ['locks', 2, replace('9000', '500'), 'LockBusyError'],
  ])('%s, step %i', async ([lesson, step, edit, expected]) => {
    const seen = await follow(lesson, firstOnStage(STEPS[lesson], step - 1) + 1, step, edit);
    expect(JSON.stringify(seen.at(-1))).toMatch(expected);
  });
});

describe('a script of commands', () => {
  async function startStage(name) {
    const stage = await STAGES[name]();
    onTestFinished(() => stage.close());
    return stage;
  }

  test('may have comments, CRLF, any text, transactions and a $ that is no variable', async () => {
    const script =
      '# 茶\r\n\r\n  MULTI\r\n2 set 茶$n "a b"\r\nEXEC\r\nJSON.SET doc $ \'{"n":1}\'\r\njson.get doc $.n\r\n';
    const { view, replies } = await play(await startStage('layouts'), script);
    expect(replies).toEqual(['OK', 'QUEUED', '1) OK\n2) OK', 'OK', '"[1]"']);
    expect(namesOf(view)).toEqual(['doc', '茶1', '茶2']);
  });

  test.for([
    ['SET a 1\nSET b "open', 'Line 2 has unbalanced quotes'],
    ['A>', 'Line 1 has no command'],
    ['10001 PING', 'Line 1 repeats more than 10000 times'],
    ['!constructor', 'There is no !constructor here, only !advance, !wait'],
    ['!advance soon', 'Expected a number of seconds, not soon'],
    ['fifo> SET a 1', 'Name one of these servers: lru, lfu'],
    ['subscribe news', 'subscribe never ends, so it cannot be part of a step'],
  ])('that says %j is refused', async ([script, problem]) => {
    const stage = await startStage('eviction');
    await expect(play(stage, script)).rejects.toThrow(problem);
    expect((await stage.look()).servers[0].keys).toEqual([]);
  });
});
