/** When this many keys are known, the lighter half is forgotten. */
const CAPACITY = 2048;

interface Tally {
  /** What the key has gained since it was last taken in. */
  weight: number;
  /** The most that it can have had before that. */
  readonly doubt: number;
}

/**
 * Finds the keys with the most weight in bounded memory, after Metwally's Space-Saving. A key that has more than
 * 1/1,024 of all weight is never forgotten, however late it comes.
 */
export class HeaviestKeys {
  totalWeight = 0;
  readonly #tallies = new Map<string, Tally>();
  #heaviestForgotten = 0;

  add(key: string, weight: number): void {
    this.totalWeight += weight;
    const tally = this.#tallies.get(key);
    if (tally) tally.weight += weight;
    else this.#tallies.set(key, { weight, doubt: this.#heaviestForgotten });
    if (this.#tallies.size === CAPACITY) this.#forgetLighterHalf();
  }

  /** The heaviest first, each with the weight that it is sure to have. */
  top(count: number): [key: string, weight: number][] {
    const all = Array.from(this.#tallies, ([key, { weight }]): [string, number] => [key, weight]);
    return all.sort((a, b) => b[1] - a[1]).slice(0, count);
  }

  #forgetLighterHalf(): void {
    const bounds = Float64Array.from(this.#tallies.values(), ({ weight, doubt }) => weight + doubt).sort();
    this.#heaviestForgotten = bounds[CAPACITY / 2 - 1];
    for (const [key, { weight, doubt }] of this.#tallies)
      if (weight + doubt <= this.#heaviestForgotten) this.#tallies.delete(key);
  }
}
