import type { Random } from '../../src/structures/random.ts';
import type { TestCommand } from './test-client.ts';

/** A random write to one of a few keys of each type, of which some stay small and some grow through every encoding. */
export function mixedWrite(random: Random): TestCommand {
  const pick = <T>(...choices: T[]): T => choices[random.below(choices.length)];
  const n = random.below(pick(2, 2, 40));
  const text = (): string => `${random.below(3000)}`.padEnd(n === 0 ? pick(1, 8, 70, 300) : pick(1, 8), 'x');
  const some = (make: () => TestCommand): TestCommand =>
    Array.from({ length: n < 2 ? 1 + random.below(60) : 1 }, make).flat();
  const fields = (): TestCommand => {
    const names = some(() => [text()]);
    return ['FIELDS', names.length, ...names];
  };
  const key = `k${random.below(2000)}`;
  const type = pick('hash', 'set', 'zset', 'list', 'stream');
  return pick<() => TestCommand>(
    () => ['SET', key, pick<string | number>(text(), 2 ** 40, 7, 'y'.repeat(random.below(pick(900, 90_000))))],
    () => ['SET', key, text(), 'EX', 1000 + random.below(1000)],
    () => ['APPEND', key, text()],
    () => ['DEL', ...some(() => [`k${random.below(2000)}`])],
    () => ['PFADD', `hll${n}`, ...some(() => [text()])],
    () => ['BF.MADD', `bloom${n}`, ...some(() => [text()])],
    () => ['HSET', `hash${n}`, ...some(() => [text(), text()])],
    () => ['HSETEX', `hash${n}`, 'EX', 1000 + random.below(1000), 'FIELDS', 1, text(), text()],
    () => ['HEXPIRE', `hash${n}`, 1000 + random.below(1000), ...fields()],
    () => ['HDEL', `hash${n}`, ...some(() => [text()])],
    () => ['SADD', `set${n}`, ...some(() => [n % 2 === 0 ? text() : random.below(3000)])],
    () => ['SREM', `set${n}`, ...some(() => [text()])],
    () => ['ZADD', `zset${n}`, ...some(() => [random.below(500), text()])],
    () => ['ZREMRANGEBYRANK', `zset${n}`, 10, 10 + random.below(20)],
    () => [pick('LPUSH', 'RPUSH'), `list${n}`, ...some(() => [text()])],
    () => [pick('LPOP', 'RPOP'), `list${n}`, random.below(30)],
    () => ['XADD', `stream${n}`, '*', text(), text()],
    () => ['XADD', `stream${n}`, 'MAXLEN', 200, '*', ...some(() => [text(), text()])],
    () => ['XGROUP', 'CREATE', `stream${n}`, `g${random.below(3)}`, 0],
    () => ['XREADGROUP', 'GROUP', `g${random.below(3)}`, `c${random.below(4)}`, 'STREAMS', `stream${n}`, '>'],
    () => ['XAUTOCLAIM', `stream${n}`, `g${random.below(3)}`, `c${random.below(4)}`, 0, 0, 'COUNT', 5],
    () => (random.below(8) === 0 ? ['COPY', `${type}${n}`, `${type}${random.below(40)}`, 'REPLACE'] : ['PING']),
  )();
}
