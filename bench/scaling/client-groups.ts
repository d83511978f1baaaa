import type { Group } from './case.ts';

const n = 2000;

/** Here n counts clients, or what they subscribe to, wait for, watch or track. */
export const CLIENT_GROUPS: Group[] = [
  {
    name: 'clients',
    n,
    given: 'all PING',
    lines: {
      1: [
        'SET k v; GET k; CLIENT INFO',
        'CLIENT LIST ID #1; CLIENT UNBLOCK #',
        'CLIENT CAPA redirect; ACL SETUSER u on',
      ],
      n: ['all QUIT; all PING', 'CLIENT LIST', 'CLIENT KILL ADDR 127.0.0.1:1 SKIPME yes', 'INFO'],
    },
  },
  {
    name: 'blocked clients',
    n,
    given: 'all BLPOP k# 100000',
    lines: { 1: ['RPUSH x e; LPOP x', 'SET k# v; DEL k#'], n: ['SWAPDB 0 1'] },
  },
  {
    name: 'blocking',
    n,
    given: 'XGROUP CREATE s g $ MKSTREAM',
    lines: {
      n: [
        'all BLPOP k 0; RPUSH k <e>',
        'all BLPOP k 0; each RPUSH k e',
        'all BLMOVE k# x LEFT LEFT 0; each RPUSH k# e; DEL x',
        'all XREAD BLOCK 0 STREAMS s $; XADD s MAXLEN 1 * f v',
        'RPUSH x e; BLPOP <k#> x 0',
      ],
      'n log n': ['all BZPOPMIN z 1000#; each ZADD z 1 m'],
    },
  },
  {
    name: 'subscribers',
    n,
    given: 'all SUBSCRIBE c# everyone',
    lines: {
      1: ['PUBLISH c# m; PUBSUB NUMSUB c#; PUBSUB NUMPAT', 'SUBSCRIBE everyone; UNSUBSCRIBE'],
      n: [
        'PUBLISH everyone m',
        'PUBSUB CHANNELS',
        'all PSUBSCRIBE p#*; PUBLISH p1 m; all PUNSUBSCRIBE',
        'SUBSCRIBE <x#>; UNSUBSCRIBE',
        'SSUBSCRIBE <x#>; each SUNSUBSCRIBE x#',
      ],
    },
  },
  {
    name: 'watchers',
    n,
    given: 'all WATCH k# shared',
    lines: {
      1: ['SET k# v', 'SET shared v', 'WATCH shared; MULTI; GET k#; EXEC'],
      n: ['WATCH <x#>; MULTI; EXEC', 'WATCH <x#>; each SET x# v; UNWATCH', 'all WATCH x; each INCR x; all UNWATCH'],
    },
  },
  {
    name: 'tracking',
    n,
    given: 'all HELLO 3; all CLIENT TRACKING ON; all GET k#',
    lines: {
      1: ['SET k# v'],
      n: ['all GET shared; SET shared v', 'all GET k#; FLUSHALL', 'all CLIENT TRACKING OFF; all CLIENT TRACKING ON'],
    },
  },
  {
    name: 'broadcasts',
    n: 300,
    given: 'all HELLO 3; all CLIENT TRACKING ON BCAST PREFIX p#:',
    lines: { n: ['SET p#:k v'], 'n²': ['CLIENT TRACKING ON BCAST <PREFIX x#:>; CLIENT TRACKING OFF'] },
  },
  {
    name: 'users',
    n: 1000,
    given: 'each ACL SETUSER u# on nopass ~* &* +@all',
    lines: {
      1: ['AUTH u# x; GET k; AUTH default x', 'ACL GETUSER u#', 'ACL SETUSER u# on', 'ACL SETUSER x; ACL DELUSER x'],
      n: ['ACL SETUSER x <~k#* &c#>; ACL DRYRUN x GET k; ACL DELUSER x', 'ACL SETUSER x <(~k#)>; ACL DELUSER x'],
      'n log n': ['ACL LIST; ACL USERS'],
    },
  },
  {
    name: 'cached scripts',
    n,
    given: 'each SCRIPT LOAD return(#+1); SCRIPT LOAD return(1)',
    lines: { 1: ['SCRIPT SHOW 930269f31393d0be681588b6ab08dccee7d6bb67'] },
  },
  {
    name: 'server',
    n: 1000,
    given: 'CONFIG SET slowlog-log-slower-than 0 slowlog-max-len $n; each ECHO #',
    lines: {
      1: [
        'PING',
        'SLOWLOG GET 5; SLOWLOG LEN',
        'COMMANDLOG GET 5 SLOW; COMMANDLOG LEN SLOW; COMMANDLOG RESET LARGE-REPLY',
      ],
      n: [
        'SLOWLOG GET -1; COMMANDLOG GET -1 SLOW',
        'CONFIG GET <maxmemory>',
        'COMMAND INFO <get>',
        'INFO <cpu>',
        'LATENCY HISTOGRAM <get>',
      ],
    },
  },
];
