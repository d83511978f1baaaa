/** By type: the command that gives a key's length, and what that counts. */
export const LENGTHS = new Map([
  ['string', { command: 'STRLEN', unit: 'bytes' }],
  ['list', { command: 'LLEN', unit: 'items' }],
  ['set', { command: 'SCARD', unit: 'members' }],
  ['zset', { command: 'ZCARD', unit: 'members' }],
  ['hash', { command: 'HLEN', unit: 'fields' }],
  ['stream', { command: 'XLEN', unit: 'entries' }],
  ['array', { command: 'ARCOUNT', unit: 'elements' }],
]);
