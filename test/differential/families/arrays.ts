import type { Argument, Draw } from '../draw.ts';
import type { Family, Generate } from '../family.ts';

const FAR_INDEXES = [4095, 4096, '4294967296', '9007199254740993', '9223372036854775808', '18446744073709551614'];

const key = (d: Draw): string => d.key('array');
const oneKey: Generate = (d) => [key(d)];
const index = (d: Draw): Argument => d.mostly(d.int(0, 40), ...FAR_INDEXES);
const range = (d: Draw): Argument => [index(d), index(d)];
const limit = (d: Draw): Argument => d.maybe('LIMIT', d.count());
const indexes: Generate = (d) => [key(d), d.some(4, () => index(d))];

function predicate(d: Draw): Argument {
  return d.oneOf(
    [d.oneOf('EXACT', 'MATCH'), d.text()],
    ['GLOB', d.pattern()],
    ['RE', d.oneOf('^[a-c]$', '\\d+', 'x{45}')],
  );
}

export const arrays: Family = {
  arset: { weight: 2, args: (d) => [key(d), index(d), d.texts()] },
  armset: (d) => [key(d), d.some(4, () => [index(d), d.text()])],
  arinsert: (d) => [key(d), d.texts()],
  arring: (d) => [key(d), d.count(), d.texts()],
  arseek: (d) => [key(d), index(d)],
  ardel: indexes,
  ardelrange: (d) => [key(d), d.some(2, () => range(d))],
  arget: (d) => [key(d), index(d)],
  armget: indexes,
  argetrange: (d) => [key(d), range(d)],
  arscan: (d) => [key(d), range(d), limit(d)],
  arlastitems: (d) => [key(d), d.count(), d.maybe('REV')],
  arlen: oneKey,
  arcount: oneKey,
  arnext: oneKey,
  // The fields after the first three describe each server's own layout.
  arinfo: { args: oneKey, view: (reply) => ({ ...reply, items: reply.items.slice(0, reply.type === 'map' ? 3 : 6) }) },
  arop: (d) => [key(d), range(d), d.oneOf('SUM', 'MIN', 'MAX', 'AND', 'OR', 'XOR', 'USED', ['MATCH', d.text()])],
  argrep: (d) => [
    key(d),
    d.mostly(range(d), ['-', '+'], ['+', '-']),
    d.some(2, () => predicate(d)),
    d.maybe(d.oneOf('AND', 'OR')),
    limit(d),
    d.maybe('WITHVALUES'),
    d.maybe('NOCASE'),
  ],
};
