/** How much more work ten times the size may take. */
export const GROWTH = { '1': 1, 'log n': 1.3, n: 10, 'n log n': 13, 'n²': 100 };

export type Complexity = keyof typeof GROWTH;

/**
 * Commands that are timed on one state, which each of them leaves as it was. They are written as lines,
 * joined by semicolons:
 *
 *   SADD s m#         `#` is some number below n, and `$n` is n
 *   SADD s <m#>       the bracket is repeated for every number below n
 *   SET k {ab}        the brace is repeated n times within its word
 *   each SADD s m#    the line is repeated for every number below n
 *   all BLPOP k# 0    each of n other clients sends the line, after connecting if need be
 */
export interface Group {
  name: string;
  /** The smaller of the two sizes. */
  n: number;
  /** Lines of a config file. */
  settings?: string[];
  /** What builds the state. */
  given: string;
  /** By the complexity that Redis documents. */
  lines: Partial<Record<Complexity, string[]>>;
}
