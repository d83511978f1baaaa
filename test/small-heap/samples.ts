// What every-command.test.ts needs to know beyond a command's syntax. A `#` is a number that counts up in a repeat,
// and `N` is the huge count.

/** For each group of commands, how to make its value at the key `@`. A line with a `#` is repeated. */
export const VALUES: Record<string, string[]> = {
  string: ['APPEND @ ab#'],
  bitmap: ['APPEND @ ab#'],
  list: ['RPUSH @ #'],
  set: ['SADD @ #'],
  'sorted-set': ['ZADD @ # m#'],
  hash: ['HSET @ m# #'],
  stream: ['XADD @ #-1 f v', 'XGROUP CREATE @ g 0', 'XREADGROUP GROUP g c STREAMS @ >', 'XGROUP CREATE @ unread 0'],
  hyperloglog: ['PFADD @ m#'],
  timeseries: ['TS.ADD @ # # LABELS a b'],
  geo: ['GEOADD @ 1.# 1 m#'],
  'vector-set': ['VADD @ VALUES 2 # 1000 m# M 4 EF 1 SETATTR 1'],
  array: ['ARSET @ # m#'],
  json: ["EVAL redis.call('JSON.SET',KEYS[1],'$','{}','NX')redis.call('JSON.SET',KEYS[1],ARGV[1],'[1]') 1 @ $.m#"],
  bloom: ['BF.ADD @ m#'],
};

/** The groups whose commands take keys of any type. They are given a set. */
export const UNTYPED_GROUPS = ['generic', 'server', 'scripting', 'transactions', 'pubsub', 'cluster', 'connection'];

/** What stands for a placeholder, where 1 will not do. The first pattern that matches "command placeholder" wins. */
export const PLACEHOLDERS: [RegExp, string][] = [
  [/^(?!xclaim|xnack|xreadgroup)(\w+|xinfo\|stream|slowlog\|get) (count|num-matches)$/, 'N'],
  [/^ts\.\w+ from-timestamp$/, '0'],
  [/^ts\.\w+ (to-timestamp|(max-)?count)$/, 'N'],
  [/^ts\.(m?add|incrby|decrby) timestamp$/, '99999#'],
  [/^ts\.\w+ timestamp$/, '#'],
  [/^ts\.\w+ (aggregators?|reducer|policy)$/, 'max'],
  [/^ts\.\w+ filter$/, 'a=(b,m#)'],
  [/^ts\.\w+ label$/, 'm#'],
  [/^ts\.\w+ size$/, '48'],
  [/^ts\.\w+ position$/, 'mid'],
  [/^json\.(get|mset) path$/, '$.m#'],
  [/^json\.arr(append|insert) path$/, '$.m1'],
  [/^json\.\w+ path$/, '$..*'],
  [/^json\.arrinsert index$/, '0'],
  [/^ardelrange (start|end)$/, '#'],
  [/^ar\w+ index$/, '#'],
  [/^ar\w+ (limit|size)$/, 'N'],
  [/^acl\|dryrun username$/, 'default'],
  [/^s\w+ member$/, '#'],
  [/^config\|set parameter$/, 'hz'],
  [/^pfdebug subcommand$/, 'getreg'],
  [/ (member|field|item|element|(shard)?channel|prefix|username|section|event|parameter)$/, 'm#'],
  [/^p(un)?subscribe pattern$/, 'm#'],
  [/^sort(_ro)? \S*pattern$/, 'nosuch*'],
  [/ pattern$/, '*'],
  [/ (destination|destkey|dst|newkey)$/, 'result'],
  [/ cursor$/, '0'],
  [/^xreadgroup group$/, 'unread'],
  [/^xreadgroup id$/, '>'],
  [/^x(read|group\|\w+) id$/, '0'],
  [/^x(add|setid) (last-)?id$/, '9999999-1'],
  [/^xgroup\|create group$/, 'new'],
  [/^x\S+ group$/, 'g'],
  [/^x\S+ consumer$/, 'c'],
  [/^x\S+ id$/, '#-1'],
  [/^x\S+ start$/, '-'],
  [/^x\S+ end$/, '+'],
  [/^z\w*lex\w* min$/, '-'],
  [/^z\w*lex\w* max$/, '+'],
  [/ (start|min|offset|min-idle-time|threshold)$/, '0'],
  [/^x\w+ (ms|\S*milliseconds)$/, '1'],
  [/ (stop|end|max|radius|width|height|\w*seconds)$/, 'N'],
  [/ encoding$/, 'u8'],
  [/ (error|error_rate)$/, '0.01'],
  [/ script$/, 'return{KEYS,ARGV}'],
  [/ rule$/, '~m#'],
  [/ command(-name)?$/, 'del'],
];

/** Calls that the syntax does not lead to, by command. They are made besides those that it does. */
export const CALLS: Record<string, string[]> = {
  srandmember: ['@ -N'],
  hrandfield: ['@ -N WITHVALUES'],
  zrandmember: ['@ -N WITHSCORES'],
  'json.strlen': ['@ $..*'],
  'json.strappend': ['@ $..* "x"'],
  'json.arrlen': ['@ $..*'],
  'json.arrpop': ['@ $..*'],
  'json.objkeys': ['@ $..*'],
  'json.resp': ['@ $..*'],
  'json.del': ['@ $.*[0]', '@ $.*'],
  'json.clear': ['@ $.*'],
  'json.debug': ['MEMORY @ $..*'],
  'json.get': ['@ INDENT x $..*'],
  vadd: ['@ VALUES 2 1 1 m1 M 4 EF N'],
  vsim: ['@ ELE m1 COUNT N WITHSCORES WITHATTRIBS', '@ ELE m1 EF 100000 FILTER 1'],
  vrange: ['@ - +'],
  vrandmember: ['@ -N'],
  argrep: ['@ 0 N MATCH m WITHVALUES'],
  'ts.create': ['result'],
  'ts.mrange': ['- + FILTER a=b GROUPBY a REDUCE avg'],
  xcfgset: ['@ IDMP-MAXSIZE 10'],
  xreadgroup: ['GROUP g c2 COUNT N CLAIM 0 STREAMS @ >', 'GROUP unread c STREAMS @ >', 'GROUP g c STREAMS @ 0'],
  'hotkeys|start': ['METRICS 1 CPU'],
  zrange: ['@ 0 -1 WITHSCORES'],
  geosearch: ['@ FROMMEMBER m1 BYRADIUS N M ASC WITHCOORD WITHDIST'],
  sort: ['@ ALPHA STORE result'],
  debug: ['DIGEST-VALUE @'],
  'bf.reserve': ['result 0.01 N'],
  'config|set': ['hz 10'],
};

/** These go through a repeat for each element of the value, so a call with a repeat gets the small value. */
export const REPEATS_FOR_EACH_ELEMENT = /^(sort|geosearch|argrep)/;

/** The commands that may answer every call with an error, by the reason. */
export const TURNED_AWAY: Record<string, RegExp> = {
  'it takes a number, which cannot be huge': /^(incr|decr)/,
  'its table for two huge strings is past proto-max-bulk-len': /^lcs$/,
  'it takes two series, and nothing that can be huge': /^ts\.(create|delete)rule$/,
  'it needs a payload': /^restore/,
  'it needs a script to be loaded, and then takes its arguments as EVAL does': /^(evalsha|fcall)/,
  'it needs another configuration': /^(object\|freq$|module\||cluster\||trimslots$)/,
};

/** The commands that are not called, by the reason. */
export const LEFT_OUT: Record<string, string[]> = {
  'it ends the server, or changes its role': ['shutdown', 'replicaof', 'slaveof', 'failover', 'sync', 'psync'],
  'it would hold up or close the connection that prepares the calls': ['client|pause', 'client|kill'],
  'it would destroy the values that the other calls need': ['flushall', 'swapdb', 'move'],
  'it takes no count, and would save the values again and again': ['save', 'bgsave', 'bgrewriteaof'],
  'it would connect to another server': ['migrate'],
};
