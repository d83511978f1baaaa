import { type Argument, type Draw, fixed } from '../draw.ts';
import type { Family, Generate } from '../family.ts';
import { onNewConnection } from '../probes.ts';
import { at, fields, typeOnly, type View } from '../shape.ts';

const none: Generate = () => [];
const onOrOff: Generate = (d) => [d.oneOf('ON', 'OFF')];
const name = (d: Draw): Argument => d.mostly(d.oneOf('ann', 'bob'), '', 'two words');
/** No connection has this ID. */
const STRANGER = 1e12;
const PING = ['PING'];

/** Of the first client's line, the names of all fields and the values that are not the server's own. */
const clientLine: View = (shape) => ({
  ...shape,
  text: shape.text
    .split('\n')[0]
    // Redis 8.8 added this one.
    .replace(/ read-events=\d+/, '')
    .replace(/(?<=^| )(?!(?:name|db|sub|psub|ssub|multi|cmd|user|redir|resp|lib-\w+)=)([\w-]+)=\S*/g, '$1'),
});

const tracking: Generate = (d) => [
  d.mostly('ON', 'OFF'),
  d.oneOf([], 'OPTIN', 'OPTOUT', ['BCAST', d.maybe('PREFIX', 'a'), d.maybe('PREFIX', d.oneOf('ab', 'b'))]),
  d.mostly(d.maybe('NOLOOP'), 'OPTIN', ['PREFIX', 'a'], ['REDIRECT', STRANGER]),
];

export const connection: Family = {
  ping: (d) => [d.maybe(d.text())],
  echo: (d) => [d.text()],
  // Redis 7.4.1 leaves out the reply to a failed AUTH if other replies are waiting, as they are inside EXEC.
  auth: { args: (d) => [d.oneOf([], 'nobody', 'default'), 'password'], probe: onNewConnection([], [PING]) },
  hello: {
    args: (d) => [
      d.mostly(
        [
          d.mostly(d.int(2, 3), 1, 4),
          d.maybe('AUTH', d.oneOf('default', 'nobody'), 'password'),
          d.maybe('SETNAME', name(d)),
        ],
        [],
      ),
    ],
    probe: onNewConnection([], [['CLIENT', 'GETNAME']]),
    view: at(0, fields({ modules: typeOnly, version: typeOnly, id: typeOnly })),
  },
  reset: { args: none, probe: onNewConnection([['CLIENT', 'SETNAME', 'ann']], [['CLIENT', 'GETNAME']]) },
  quit: { args: none, probe: onNewConnection([], []) },
  'client|id': { args: none, view: typeOnly },
  'client|setname': (d) => [name(d)],
  'client|getname': none,
  'client|setinfo': (d) => [d.oneOf('LIB-NAME', 'LIB-VER'), name(d)],
  'client|info': { args: none, view: clientLine, legacyView: typeOnly },
  'client|list': {
    args: (d) => [d.oneOf([], ['TYPE', d.oneOf('normal', 'master', 'pubsub')], ['ID', STRANGER])],
    view: typeOnly,
  },
  'client|kill': (d) => [
    d.oneOf(
      '127.0.0.1:1',
      ['ID', STRANGER],
      ['TYPE', 'master'],
      ['ADDR', '127.0.0.1:1', d.maybe('SKIPME', 'no')],
      ['USER', 'nobody'],
    ),
  ],
  'client|unblock': (d) => [STRANGER, d.maybe(d.oneOf('TIMEOUT', 'ERROR'))],
  'client|pause': { weight: 0.3, args: (d) => [fixed(d.pick([0, -1, 'junk'])), d.maybe(d.oneOf('WRITE', 'ALL'))] },
  'client|unpause': none,
  'client|no-evict': onOrOff,
  'client|no-touch': onOrOff,
  'client|reply': {
    args: (d) => [d.oneOf('ON', 'OFF', 'SKIP')],
    probe: onNewConnection([], [PING, PING, ['CLIENT', 'REPLY', 'ON']]),
  },
  'client|tracking': {
    args: tracking,
    probe: onNewConnection(
      [],
      [
        ['CLIENT', 'TRACKINGINFO'],
        ['CLIENT', 'GETREDIR'],
      ],
    ),
  },
  'client|caching': {
    args: (d) => [d.oneOf('YES', 'NO')],
    probe: onNewConnection([['CLIENT', 'TRACKING', 'ON', 'OPTIN']], [['CLIENT', 'TRACKINGINFO']]),
  },
  'client|trackinginfo': none,
  'client|getredir': none,
  'client|help': { weight: 0.1, args: none, view: typeOnly },
};
