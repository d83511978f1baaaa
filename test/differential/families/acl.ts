import { createHash } from 'node:crypto';
import { type Argument, type Draw, fixed } from '../draw.ts';
import type { Family, Generate } from '../family.ts';
import { fields, note, typeOnly } from '../shape.ts';

/** The one user that is changed. Nobody logs in as it, so DRYRUN shows what it may do. */
const USER = fixed('tester');
const SECRET_HASH = createHash('sha256').update('secret').digest('hex');
const none: Generate = () => [];

function rule(d: Draw): Argument {
  const sign = d.oneOf('+', '+', '-');
  return d.oneOf(
    d.oneOf('on', 'off', 'nopass', '>secret', `!${SECRET_HASH}`, 'resetpass'),
    // Removing a password that is not there would differ on purpose: only Redis repeats it in the error.
    d.mostly('on', [fixed('>other'), fixed('<other')]),
    `${sign}@${d.oneOf('all', 'all', 'read', 'write', 'fast', 'keyspace', 'string', 'sortedset', 'blocking')}`,
    `${sign}${d.command()[0].toLowerCase()}`,
    `${d.oneOf('~', '%R~', '%W~')}${d.oneOf('s*', '*:0', '*:[12]', 'list:*')}`,
    d.oneOf('allkeys', 'resetkeys', '&news*', 'allchannels', 'resetchannels'),
    d.mostly('+@all', '(+@read ~hash:*)', 'clearselectors', 'reset'),
  );
}

export const acl: Family = {
  'acl|setuser': { weight: 5, args: (d) => [USER, d.some(4, () => rule(d))] },
  'acl|dryrun': { weight: 15, args: (d) => [USER, d.command()] },
  'acl|getuser': { args: () => [USER], legacyView: fields({ flags: null, commands: null, selectors: null }) },
  'acl|deluser': { weight: 0.3, args: (d) => [d.mostly(USER, 'default', 'nobody')] },
  'acl|list': { args: none, legacyView: typeOnly },
  'acl|users': none,
  'acl|whoami': none,
  // A category's members depend on which commands a server has.
  'acl|cat': { args: (d) => [d.maybe(d.oneOf('read', 'nothing'))], view: typeOnly },
  'acl|genpass': {
    args: (d) => [d.maybe(d.oneOf(0, 5, 128, 5000))],
    view: ({ text }) => note(text.replace(/[\da-f]/g, 'x')),
  },
  'acl|log': { args: (d) => [d.maybe(d.oneOf('RESET', 1))], view: typeOnly },
  'acl|load': { weight: 0.3, args: none },
  'acl|save': { weight: 0.3, args: none },
  'acl|help': { weight: 0.1, args: none, view: typeOnly },
};
