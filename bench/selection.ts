const EVERYDAY_COMMANDS = ['get', 'set', 'incr', 'mset', 'lpush', 'rpop', 'sadd', 'hset', 'zadd', 'lrange-100'];

/** Cases that belong together, as names or patterns. */
export const GROUPS = {
  '@pipelined': EVERYDAY_COMMANDS.map((name) => `${name}-p16`),
  '@unpipelined': EVERYDAY_COMMANDS,
  '@sizes': ['*-1kb', '*-100kb', '*-10mb', 'get-c5000'],
  '@memory': ['memory-*'],
  '@headline': ['@pipelined', '@unpipelined', '@sizes', '@memory', 'latency'],
} satisfies Record<string, string[]>;

type Group = keyof typeof GROUPS;

/** A selector is a case's exact name, a pattern in which `*` stands for any text, or a group. */
export function selects(selector: string, name: string): boolean {
  if (Object.hasOwn(GROUPS, selector)) return GROUPS[selector as Group].some((member) => selects(member, name));
  return /^[\w*-]+$/.test(selector) && new RegExp(`^${selector.replaceAll('*', '.*')}$`, 'i').test(name);
}
