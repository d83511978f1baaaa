import { RedisUnreachableError } from '../errors.ts';

interface Tally {
  /** The highest answer of a majority that said yes, or 0 without one. */
  readonly highest: number;
  /** So many said no that the silent ones could not have made a majority. */
  readonly isRefused: boolean;
  /** Set if fewer than a majority answered at all. */
  readonly failure?: unknown;
}

/** Counts the nodes' answers, where 0 is no. It resolves as soon as the rest cannot matter, and never rejects. */
export function tally(votes: readonly Promise<number>[]): Promise<Tally> {
  const needed = (votes.length >> 1) + 1;
  const ayes: number[] = [];
  const failures: unknown[] = [];
  let noes = 0;
  return new Promise((resolve) => {
    const decide = (): void => {
      if (ayes.length >= needed) resolve({ highest: Math.max(...ayes), isRefused: false });
      else if (noes > votes.length - needed) resolve({ highest: 0, isRefused: true });
      else if (ayes.length + noes + failures.length === votes.length) {
        const failure = ayes.length + noes < needed ? summarize(failures, votes.length) : undefined;
        resolve({ highest: 0, isRefused: false, failure });
      }
    };
    for (const vote of votes) {
      vote
        .then(
          (answer) => (answer > 0 ? ayes.push(answer) : noes++),
          (error) => failures.push(error),
        )
        .then(decide);
    }
  });
}

function summarize(failures: unknown[], nodeCount: number): unknown {
  const refusal = failures.find((failure) => !(failure instanceof RedisUnreachableError));
  if (refusal || nodeCount === 1) return refusal ?? failures[0];
  const message = `${failures.length} of ${nodeCount} Redis nodes are unreachable, which leaves no majority`;
  return new RedisUnreachableError(message, { cause: new AggregateError(failures) });
}
