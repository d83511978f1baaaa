const EVERYDAY_COMMANDS = ['get', 'set', 'incr', 'mset', 'lpush', 'rpop', 'sadd', 'hset', 'zadd', 'lrange-100'];

/** Cases that belong together, as names or patterns. */
export const GROUPS = {
  '@pipelined': EVERYDAY_COMMANDS.map((name) => `${name}-p16`),
  '@pipelined-10k': EVERYDAY_COMMANDS.map((name) => `${name}-p16-10k`),
  '@pipelined-1m': EVERYDAY_COMMANDS.map((name) => `${name}-p16-1m`),
  '@fresh': EVERYDAY_COMMANDS.map((name) => `${name}-p16-fresh`),
  '@unpipelined': EVERYDAY_COMMANDS,
  '@sizes': ['*-1kb', '*-100kb', '*-10mb', 'get-c5000'],
  '@memory': ['memory-*'],
  '@headline': ['@pipelined', '@pipelined-10k', '@pipelined-1m', '@fresh', '@unpipelined', '@memory'],
} satisfies Record<string, string[]>;

type Group = keyof typeof GROUPS;

/** A selector is a case's exact name, a pattern in which `*` stands for any text, or a group. */
export function selects(selector: string, name: string): boolean {
  if (Object.hasOwn(GROUPS, selector)) return GROUPS[selector as Group].some((member) => selects(member, name));
  return /^[\w*-]+$/.test(selector) && new RegExp(`^${selector.replaceAll('*', '.*')}$`, 'i').test(name);
}
