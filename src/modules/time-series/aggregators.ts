/** In the order of their numbers in a dump, from 1. */
export const AGGREGATORS = [
  ...['min', 'max', 'sum', 'avg', 'count', 'first', 'last', 'range', 'std.p', 'std.s', 'var.p', 'var.s', 'twa'],
  ...['countnan', 'countall'],
] as const;

export type Aggregator = (typeof AGGREGATORS)[number];

export function aggregatorNamed(name: string): Aggregator | undefined {
  const lowered = name.toLowerCase();
  return AGGREGATORS.find((aggregator) => aggregator === lowered);
}
