/** The last few samples of a figure. Those not yet taken count as 0. */
export class RecentValues {
  readonly #values: Float64Array;
  #next = 0;

  constructor(count: number) {
    this.#values = new Float64Array(count);
  }

  get max(): number {
    return Math.max(...this.#values);
  }

  get mean(): number {
    return this.#values.reduce((sum, value) => sum + value, 0) / this.#values.length;
  }

  add(value: number): void {
    this.#values[this.#next] = value;
    this.#next = (this.#next + 1) % this.#values.length;
  }

  clear(): void {
    this.#values.fill(0);
  }
}
