import type { RdbInput } from './input.ts';

/**
 * Reads one small thing and then stores it. If the input runs out, the step is run again from its start, so it
 * changes nothing until it has read all that it needs. A string that it reads is valid only during the step.
 */
export type Step = () => void;

/** Loading goes on between steps only as input arrives and time allows, so no value is too big for it. */
export type Steps<Result = void> = Generator<Step, Result, void>;

/** One step with a result: `const count = yield* step(() => input.length())`. */
export function* step<Result>(read: () => Result): Steps<Result> {
  let result: Result | undefined;
  yield () => {
    result = read();
  };
  return result as Result;
}

/** A count, and then a step so many times. The count is the input's own claim: reserve nothing for it. */
export function* counted(input: RdbInput, each: Step, expect?: (count: number) => void): Steps {
  let count = 0;
  yield () => {
    count = input.length();
    expect?.(count);
  };
  for (; count > 0; count--) yield each;
}
