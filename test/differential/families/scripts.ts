import { type Draw, fixed } from '../draw.ts';
import type { Family, Generate } from '../family.ts';

/** Each passes a command through Lua and its reply back, by another route. */
const RELAYS = [
  'return redis.call(unpack(ARGV))',
  'return redis.pcall(unpack(ARGV))',
  'redis.setresp(3) return redis.pcall(unpack(ARGV))',
  'local first = redis.pcall(unpack(ARGV)) return {type(first), first, redis.pcall(unpack(ARGV))}',
  "local reply = redis.pcall(unpack(ARGV)) return type(reply) == 'table' and #reply or tostring(reply)",
];

const relay: Generate = (d: Draw) => [fixed(d.pick(RELAYS)), fixed(0), d.plainCommand().map(fixed)];

export const scripts: Family = {
  eval: { weight: 5, args: relay },
  eval_ro: relay,
};
