const KEPT_NUMBERS = 512;

/** A growable list of numbers that lies off the JavaScript heap, for a command that may add millions. */
export class NumberList {
  length = 0;
  /** The first `length` are the list. It is replaced when the list grows. */
  numbers = new Float64Array(0);
  #capacity = 0;

  push(value: number): void {
    if (this.length === this.#capacity) this.#resize(Math.max(KEPT_NUMBERS, this.length * 2));
    this.numbers[this.length++] = value;
  }

  pop(): number {
    return this.numbers[--this.length];
  }

  /** Empties it, and gives up what a long list has grown. */
  clear(): void {
    this.length = 0;
    if (this.#capacity > KEPT_NUMBERS) this.#resize(KEPT_NUMBERS);
  }

  #resize(capacity: number): void {
    const numbers = new Float64Array(capacity);
    numbers.set(this.numbers.subarray(0, this.length));
    this.numbers = numbers;
    this.#capacity = capacity;
  }
}
