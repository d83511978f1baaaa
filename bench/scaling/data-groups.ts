import type { Group } from './case.ts';

const n = 5000;

/** Here n is the size of a value or of a database, or the number of a command's arguments. */
export const DATA_GROUPS: Group[] = [
  {
    name: 'keys',
    n,
    given: 'each SET k# # EX 100000',
    lines: {
      1: [
        'GET k#; EXISTS k#; TYPE k#; TTL k#; OBJECT ENCODING k#; MEMORY USAGE k#',
        'DEL k#; SET k# # EX 100000; INCR k#',
        'PERSIST k#; EXPIRE k# 100000',
        'INCREX k# UBOUND 99999 EX 100000; DIGEST k#; DELEX k# IFDEQ 0000000000000000',
        'RENAME k# x; RENAME x k#',
        'RANDOMKEY; DBSIZE; SCAN #',
        'SWAPDB 0 1; SWAPDB 0 1',
        'INFO keyspace memory keysizes',
        'SET k# # IFDNE 0000000000000000 KEEPTTL; DELIFEQ k# other',
      ],
      n: [
        'KEYS k*9',
        'SCAN 0 COUNT $n',
        'MGET <k#>; EXISTS <k#>; TOUCH <k#>',
        'MSETNX <x# v>; MSET <x# w>; DEL <x#>',
        'MSETEX $n <x# v> NX EX 100; DEL <x#>',
        'MULTI; each INCR k#; EXEC',
        'SELECT 1; each SET k# v; FLUSHDB; SELECT 0',
        'COMMAND GETKEYSANDFLAGS MSET <k# v>',
      ],
    },
  },
  {
    name: 'hot keys',
    n,
    given: 'each SET k# v; HOTKEYS START METRICS 2 CPU NET; each GET k#',
    lines: { 1: ['GET k#; HOTKEYS GET', 'HOTKEYS STOP; HOTKEYS RESET; HOTKEYS START METRICS 1 CPU'], n: ['MGET <k#>'] },
  },
  {
    name: 'slots',
    n,
    settings: ['cluster-enabled yes', 'cluster-slot-stats-enabled yes'],
    given: 'CLUSTER ADDSLOTSRANGE 0 16383; each SET k# v',
    lines: {
      1: ['SET k# v; GET k#', 'CLUSTER SLOT-STATS SLOTSRANGE 0 9', 'CLUSTER SLOT-STATS ORDERBY KEY-COUNT LIMIT 5'],
    },
  },
  {
    name: 'strings',
    n: 100_000,
    given: 'SET s {a}; SET zeros {@}',
    lines: {
      1: ['STRLEN s; GETRANGE s # #; SETRANGE s # a', 'SETBIT s # 1; GETBIT s #; BITFIELD s INCRBY u8 # 1'],
      n: [
        'GET s; COPY s x; DEL x',
        'BITCOUNT s; BITOP XOR x s zeros',
        'DIGEST s; SET s v IFDEQ 0000000000000000',
        'BITOP DIFF x s zeros; BITOP DIFF1 x s zeros; BITOP ANDOR x s zeros; BITOP ONE x s zeros',
        'KEYS {*}x; KEYS {?}; KEYS [{a}]',
        'DUMP s',
      ],
    },
  },
  {
    name: 'growing',
    n,
    given: 'PING',
    lines: {
      n: [
        'each APPEND x 0123456789; DEL x',
        'each SETBIT x # 1; DEL x',
        'each SETRANGE x # a; DEL x',
        'BITFIELD x <SET u8 # 1>; DEL x',
        'BITOP OR x <k#>',
        'SET s {a}; SET t a; BITOP ONE x s <t>; DEL s t x',
        'PFADD x <e#>; PFCOUNT x; DEL x',
        'PFCOUNT <k#>; PFMERGE x <k#>; DEL x',
      ],
    },
  },
  { name: 'lcs', n: 100, given: 'SET a {ab}; SET b {ba}', lines: { 'n²': ['LCS a b IDX'] } },
  {
    name: 'lists',
    n,
    given: 'each RPUSH l e#',
    lines: {
      1: [
        'LPUSH l x; LPOP l; RPUSH l x; RPOP l',
        'LMOVE l l LEFT RIGHT',
        'LLEN l; LINDEX l -1; LRANGE l 0 9; LTRIM l 0 -1',
      ],
      n: [
        'LRANGE l 0 -1',
        'LINDEX l #; LSET l # e#',
        'LPOS l x; LINSERT l BEFORE nothing x',
        'LPUSH x <e>; LPOS x e COUNT 0; LREM x 0 e',
        'RPUSH x <e f>; LREM x -$n e; LPOP x $n',
        'LMPOP $n <k#> LEFT',
      ],
      'n log n': ['SORT l ALPHA STORE x; DEL x', 'SORT l BY w* GET v* LIMIT 0 10'],
    },
  },
  {
    name: 'hashes',
    n,
    given: 'each HSET h f# #; each HEXPIRE h 10000# FIELDS 1 f#',
    lines: {
      1: ['HGET h f#; HINCRBY h f# 1; HLEN h; HTTL h FIELDS 1 f#', 'HSET h x v; HDEL h x', 'HRANDFIELD h 5; HSCAN h #'],
      'log n': ['HPERSIST h FIELDS 1 f#; HEXPIRE h 10000# FIELDS 1 f#'],
      n: ['HGETALL h; HMGET h <f#>', 'HRANDFIELD h $n; HRANDFIELD h -$n', 'HSET x <f# v>; HDEL x <f#>', 'DUMP h'],
      'n log n': [
        'HEXPIRE h 200000 FIELDS $n <f#>',
        'HSETEX x FIELDS $n <f# v> EX 100; HGETEX x FIELDS $n <f#> PERSIST; HGETDEL x FIELDS $n <f#>',
        'COPY h x; DEL x',
        'each HSET x f# v; each HPEXPIRE x 0 FIELDS 1 f#',
      ],
    },
  },
  {
    name: 'sets',
    n,
    given: 'each SADD s m#; each SADD t m#0; SADD few m1 m2; each SADD one# m#',
    lines: {
      1: [
        'SISMEMBER s m#; SCARD s; SSCAN s #',
        'SMOVE s few m#; SMOVE few s m#',
        'SRANDMEMBER s; SRANDMEMBER s 5',
        'SINTER s few; SDIFF few s; SINTERCARD 2 s s LIMIT 5',
      ],
      n: [
        'SMEMBERS s; SMISMEMBER s <m#>; SRANDMEMBER s $n',
        'SUNION s t; SINTER s t; SDIFFSTORE x s t; DEL x',
        'SADD x <#>; SREM x <#>',
        'SADD x <m#>; each SPOP x',
        'SUNION <one#>; SINTER <one#>',
        'SDIFF s <one#>',
      ],
    },
  },
  {
    name: 'sorted sets',
    n,
    given: 'each ZADD z # m#; each ZADD lex 0 m#; ZADD few 1 m1; each ZADD one# 1 m#',
    lines: {
      1: ['ZSCORE z m#; ZCARD z; ZSCAN z #; ZSCAN z # NOSCORES; ZRANDMEMBER z 5', 'ZINTER 2 z few; ZDIFF 2 few z'],
      'log n': [
        'ZREM z m#; ZADD z # m#; ZINCRBY z 0 m#',
        'ZRANK z m#; ZRANGE z # #; ZCOUNT z 0 #',
        'ZRANGEBYSCORE z # +inf LIMIT 0 5; ZREVRANGEBYSCORE z # -inf LIMIT 0 5',
        'ZRANK lex m#; ZLEXCOUNT lex - [m#; ZRANGEBYLEX lex [m# + LIMIT 0 5',
        'ZPOPMIN z; ZADD z 0 m0; ZREMRANGEBYSCORE z # #; ZADD z # m#',
      ],
      n: ['ZRANGE z 0 -1 WITHSCORES; ZMSCORE z <m#>', 'ZRANDMEMBER z $n'],
      'n log n': [
        'ZADD x <# m#>; ZREM x <m#>',
        'ZRANGESTORE x z 0 -1; ZREMRANGEBYRANK x 1 -1; DEL x',
        'ZUNIONSTORE x 2 z lex; ZINTERSTORE x 2 z lex; ZPOPMAX x $n',
        'ZUNION $n <one#>; ZINTER $n <one#>',
        'ZUNIONSTORE x 2 z lex AGGREGATE COUNT; DEL x',
        'ZDIFF 3 z one1 one2',
        'SELECT 1; ZADD one0 <0 m#>; each ZADD one# 1 m#; ZDIFF $n <one#>; FLUSHDB; SELECT 0',
      ],
    },
  },
  {
    name: 'arrays',
    n,
    given: 'each ARINSERT a e#; each ARSET far 1#000000000 #; each ARRING ring $n e#; ARSET long 0 {a}',
    lines: {
      1: [
        'ARGET a #; ARLEN far; ARCOUNT a; ARNEXT a; ARINFO far',
        'ARDEL a #; ARSET a # e#; ARSEEK a #; ARINSERT a e#',
        'ARRING ring $n e#; ARLASTITEMS ring 5',
        'ARSCAN far 1#000000000 18446744073709551614 LIMIT 5; ARGETRANGE a # #',
        'ARDELRANGE far 1#000000001 1#999999999; AROP far 1#000000000 1#999999999 SUM',
      ],
      n: [
        'ARGETRANGE a 0 $n; ARMGET a <#>; ARLASTITEMS a $n; ARINFO a FULL',
        'ARSCAN far 18446744073709551614 0; AROP far 0 18446744073709551614 SUM; AROP a 0 $n USED',
        'ARGREP a - + MATCH 99 GLOB *x RE ^e1+$',
        'ARGREP long - + MATCH {a}b RE (a+)+b',
        'ARMSET x <1#000 v>; ARDELRANGE x 0 18446744073709551614',
        'ARRING x $n <e#> wraps; ARRING x 1$n grows; ARDEL x <#>; DEL x',
        'COPY far x; DUMP x; DEL x',
      ],
    },
  },
  {
    name: 'geo',
    n,
    given: 'each GEOADD g 10.#1 20.#7 p#; GEOADD g 50 50 far',
    lines: {
      'log n': ['GEOPOS g p#; GEODIST g p# far; GEOADD g 50 50 far', 'GEOSEARCH g FROMMEMBER far BYRADIUS 10 km'],
      'n log n': [
        'GEOSEARCH g FROMLONLAT 10 20 BYBOX 900 900 km ASC',
        'GEOSEARCH g BYPOLYGON 3 9 19 13 19 9 23 ASC',
        'GEOADD x <1.#1 2 p#>; DEL x',
      ],
    },
  },
  {
    name: 'streams',
    n,
    given: 'each XADD s #-1 f v; XGROUP CREATE s g 0; XREADGROUP GROUP g c STREAMS s >; XCLAIM s g few 0 1-1',
    lines: {
      1: ['XLEN s; XINFO STREAM s; XINFO GROUPS s; XPENDING s g'],
      'log n': [
        'XRANGE s # + COUNT 5; XREVRANGE s # - COUNT 5; XREAD COUNT 5 STREAMS s #',
        'XACK s g #-1; XCLAIM s g c 0 #-1 FORCE',
        'XPENDING s g # + 5; XPENDING s g - + 5 few; XAUTOCLAIM s g c 0 # COUNT 5',
        'XREADGROUP GROUP g c COUNT 5 STREAMS s #',
        'XGROUP CREATECONSUMER s g x; XGROUP DELCONSUMER s g x',
        'XREADGROUP GROUP g c CLAIM 0 COUNT 5 STREAMS s >',
        'XNACK s g FAIL IDS 1 #-1; XREADGROUP GROUP g c CLAIM 999999 STREAMS s >',
        'XDELEX s ACKED IDS 1 #-1',
        'XTRIM s KEEPREF MINID 0',
      ],
      n: [
        'XRANGE s 0 $n; XPENDING s g - + $n; XCLAIM s g c 0 <#-1>',
        'each XADD x #-1 f v; XDEL x <#-1>; DEL x',
        'each XADD x * f v; each XADD x MAXLEN $n * f v; XTRIM x MAXLEN 0; DEL x',
        'XADD x * <f# v>; XADD x * <f# v>; XRANGE x - +; DEL x',
        'XREAD STREAMS <k#> <0>',
        'each XADD x #-1 f v; XDELEX x DELREF IDS $n <#-1>; DEL x',
        'each XADD x #-1 f v; XGROUP CREATE x g 0; XREADGROUP GROUP g c STREAMS x >; XACKDEL x g IDS $n <#-1>; DEL x',
        'each XADD x * f v; XGROUP CREATE x g 0; XREADGROUP GROUP g c STREAMS x >; XTRIM x MAXLEN 0 DELREF; DEL x',
      ],
    },
  },
  {
    name: 'capped streams',
    n,
    given: 'each XADD s * f v',
    lines: { 1: ['XADD s MAXLEN $n * f v', 'XADD s MAXLEN ~ $n * f v'] },
  },
  {
    name: 'stream producers',
    n,
    given: 'XADD s 1 f v; each XADD s IDMP p# i * f v; XGROUP CREATE s unread 0',
    lines: {
      1: ['XINFO STREAM s; XCFGSET s IDMP-MAXSIZE 100', 'XTRIM s MAXLEN 0 ACKED'],
      'log n': ['XADD s IDMP p# i * f v; XADD s IDMPAUTO p# * f v; XIDMPRECORD s p# j 1'],
      n: ['COPY s x; XCFGSET x IDMP-MAXSIZE 1; DEL x'],
    },
  },
  {
    name: 'consumer groups',
    n: 2000,
    given: 'XADD s 1 f v; each XGROUP CREATE s g# 0; each XGROUP CREATECONSUMER s g0 c#',
    lines: {
      'log n': [
        'XADD s MAXLEN 5 * f v; XREADGROUP GROUP g0 c# NOACK STREAMS s >',
        'XGROUP SETID s g# 0; XACK s g# 1; XGROUP CREATE s x 0; XGROUP DESTROY s x',
        'XINFO STREAM s',
      ],
      n: ['XINFO GROUPS s; XINFO CONSUMERS s g0; XPENDING s g0', 'XINFO STREAM s FULL; COPY s x; DEL x'],
    },
  },
  {
    name: 'scripts',
    n: 1000,
    given: 'each SCRIPT LOAD return(#)',
    lines: {
      1: ['EVAL return(#) 0', 'EVAL return(-#) 0'],
      n: [
        'EVAL return(ARGV) 0 <a#>',
        "EVAL return(redis.call('MGET',unpack(ARGV,1,$n/2))) 0 <k#>",
        'SCRIPT EXISTS <#>',
      ],
    },
  },
];
