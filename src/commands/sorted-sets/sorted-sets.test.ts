import { describe, expect, test } from 'vitest';
import { testRecording } from '../../../test/support/recordings.ts';
import { testServer } from '../../../test/support/test-server.ts';

const words = (text) => (text === '' ? [] : text.split(' '));

describe.each([
  ['listpack', 128],
  ['skiplist', 0],
])('in a %s', (encoding, entries) => {
  function withSet() {
    const server = testServer({ config: [`zset-max-listpack-entries ${entries}`] });
    server.run('ZADD z 1 a 2 b 2 c 3.5 d inf e');
    server.run('ZADD names 0 a 0 b 0 c 0 10');
    expect(server.run('OBJECT ENCODING z')).toBe(encoding);
    server.effects();
    return server;
  }

  test.each([
    ['ZRANGE z -2 100', 'd e'],
    ['ZRANGE z 0 -100', ''],
    ['ZRANGE z 1 2 REV WITHSCORES', 'd 3.5 c 2'],
    ['ZRANGE z (1 (inf BYSCORE', 'b c d'],
    ['ZRANGE z +inf 2 BYSCORE REV LIMIT 1 2', 'd c'],
    ['ZRANGEBYSCORE z -1e999 1e999 LIMIT 3 -1', 'd e'],
    ['ZRANGEBYSCORE z -inf +inf LIMIT -1 2', ''],
    ['ZRANGEBYSCORE z (2 2', ''],
    ['ZRANGEBYLEX names - (b', '10 a'],
    ['ZREVRANGEBYLEX names + [b', 'c b'],
    ['ZRANGEBYLEX names + -', ''],
    ['ZPOPMAX z 2', 'e inf d 3.5'],
    ['ZRANDMEMBER z 9', 'e d c b a'],
    ['ZINTER 2 z names WEIGHTS 2 1 WITHSCORES', 'a 2 b 4 c 4'],
    ['ZUNION 2 z names WEIGHTS 0 1 AGGREGATE MAX', '10 a b c d e'],
    ['ZDIFF 2 z names', 'd e'],
    ['ZDIFF 7 z no no no no no names', 'd e'],
  ])('%s gives "%s"', (command, expected) => {
    expect(withSet().run(command)).toEqual(words(expected));
  });

  test.each([
    ['ZADD z NX 9 a 9 f', 1, '1'],
    ['ZADD z XX CH 9 a 9 f', 1, '9'],
    ['ZADD z GT CH 0 a', 0, '1'],
    ['ZADD z LT CH 0 a', 1, '0'],
    ['ZADD z GT INCR -1 a', null, '1'],
    ['ZINCRBY z 0.1 a', '1.1', '1.1'],
    ['ZREMRANGEBYSCORE z -inf 2', 3, null],
    ['ZREMRANGEBYRANK z 1 -1', 4, '1'],
    ['ZRANGESTORE z z 1 2', 2, null],
    ['ZUNIONSTORE z 2 z z', 5, '2'],
    ['ZINTERCARD 2 z names LIMIT 2', 2, '1'],
    ['ZCOUNT z 2 (inf', 3, '1'],
    ['ZREVRANK z d WITHSCORE', [1, '3.5'], '1'],
  ])('%s replies %j, and the first member then scores %j', (command, reply, score) => {
    const { run } = withSet();
    expect(run(command)).toEqual(reply);
    expect(run('ZSCORE z a')).toBe(score);
  });

  test('a refused write changes nothing', () => {
    const { raw, effects } = withSet();
    expect(raw('ZADD z 5 a nan b')).toBe('-ERR value is not a valid float\r\n');
    expect(raw('ZINCRBY z -inf e')).toBe('-ERR resulting score is not a number (NaN)\r\n');
    expect(raw('ZMSCORE z a e')).toBe('*2\r\n$1\r\n1\r\n$3\r\ninf\r\n');
    expect(effects()).toEqual([]);
  });

  test('RESP3 nests each member with its score, inside MULTI too', () => {
    const { run, raw } = withSet();
    for (const command of ['HELLO 3', 'MULTI', 'ZRANGE z 3 3 WITHSCORES']) run(command);
    expect(raw('EXEC')).toBe('*1\r\n*1\r\n*2\r\n$1\r\nd\r\n,3.5\r\n');
  });

  test('the members of a plain set score 1', () => {
    const { run } = withSet();
    run('SADD s a 7');
    expect(run('ZINTER 2 z s WITHSCORES')).toEqual(['a', '2']);
  });

  test('blocked clients are served in order, and their pops propagate without blocking', () => {
    const { run, connect, effects } = withSet();
    const [first, second] = [connect(), connect()];
    first.send('BZPOPMAX none jobs 0');
    second.send('BZMPOP 0 1 jobs MIN COUNT 5');
    run('ZADD jobs 1 x 2 y');
    expect(first.read()).toEqual([['jobs', 'y', '2']]);
    expect(second.read()).toEqual([['jobs', [['x', '1']]]]);
    expect(effects()).toEqual(['ZADD jobs 1 x 2 y', 'ZPOPMAX jobs', 'ZPOPMIN jobs 1']);
    expect(run('EXISTS jobs')).toBe(0);
  });
});

test('a set becomes a skiplist past either limit, and only a stored result turns back', () => {
  const { run } = testServer({ config: ['zset-max-ziplist-entries 2', 'zset-max-ziplist-value 3'] });
  run('ZADD many 1 a 2 abc');
  expect(run('OBJECT ENCODING many')).toBe('listpack');
  for (const command of ['ZADD many 3 c', 'ZREM many c', 'ZADD long 1 abcd', 'ZUNIONSTORE stored 1 many']) run(command);
  const encodings = ['many', 'long', 'stored'].map((key) => run('OBJECT', 'ENCODING', key));
  expect(encodings).toEqual(['skiplist', 'skiplist', 'listpack']);
});

test.each([
  ['0.1', '0.10000000000000001'],
  ['1e18', '1e+18'],
  ['-2.5', '-2.5'],
  ['0.00001', '1.0000000000000001e-05'],
  ['2.98023223876953125e-8', '2.9802322387695312e-08'],
])('ZSCAN spells a skiplist score of %s as %s', (score, text) => {
  const { run } = testServer({ config: ['zset-max-listpack-entries 0'] });
  run('ZADD', 'z', score, 'm');
  expect(run('ZSCAN z 0')).toEqual(['0', ['m', text]]);
});

testRecording('core', { only: /aggregate-count/ });
testRecording('valkey', { only: /^zscan/ });

test('AGGREGATE COUNT sums the weights of the sets that have a member, and propagates as ZADD', () => {
  const { run, effects } = testServer();
  run('ZADD x 5 a inf b');
  run('SADD y b c');
  expect(run('ZINTER 2 x y AGGREGATE COUNT WITHSCORES')).toEqual(['b', '2']);
  effects();
  expect(run('ZUNIONSTORE x 2 x y WEIGHTS 2 0.5 AGGREGATE COUNT')).toBe(3);
  expect(effects()).toEqual(['MULTI', 'DEL x', 'ZADD x 0.5 c 2 a 2.5 b', 'EXEC']);
  expect(run('ZSCAN x 0 NOSCORES')).toEqual(['0', ['c', 'a', 'b']]);
});
