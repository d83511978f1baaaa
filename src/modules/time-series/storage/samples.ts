import type { Int64 } from '../../../protocol/integer.ts';

const MIN_CAPACITY = 64;

/** A growable list of decoded samples, off the JavaScript heap. */
export class Samples {
  length = 0;
  values = new Float64Array(0);
  /** The same values as pairs of words, the low one first. */
  valueWords = new Int32Array(0);
  #times = new Float64Array(0);
  /** What rounding to a double took from a time beyond 2^53. */
  #timeErrors = new Int16Array(0);

  timeAt(index: number): Int64 {
    const time = this.#times[index];
    return time <= Number.MAX_SAFE_INTEGER ? time : BigInt(time) + BigInt(this.#timeErrors[index]);
  }

  setTime(index: number, time: Int64): void {
    if (typeof time === 'number') {
      this.#times[index] = time;
    } else {
      this.#times[index] = Number(time);
      this.#timeErrors[index] = Number(time - BigInt(Number(time)));
    }
  }

  push(time: Int64, value: number): void {
    this.resize(this.length + 1);
    this.setTime(this.length - 1, time);
    this.values[this.length - 1] = value;
  }

  /** How many samples come before a time. */
  rank(time: Int64): number {
    let low = 0;
    for (let high = this.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.timeAt(middle) < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  insert(index: number, time: Int64, value: number): void {
    this.#moveTail(index, index + 1);
    this.setTime(index, time);
    this.values[index] = value;
  }

  /** Takes out the samples from `start` up to, but not including, `end`. */
  remove(start: number, end: number): void {
    if (start < end) this.#moveTail(end, start);
  }

  keep(accepts: (time: Int64, value: number) => boolean): void {
    let kept = 0;
    for (let i = 0; i < this.length; i++) {
      const time = this.timeAt(i);
      if (!accepts(time, this.values[i])) continue;
      this.setTime(kept, time);
      this.values[kept++] = this.values[i];
    }
    this.length = kept;
  }

  /** New samples are not initialized. */
  resize(length: number): void {
    if (length > this.values.length) this.#grow(Math.max(length, MIN_CAPACITY, 2 * this.values.length));
    this.length = length;
  }

  #grow(capacity: number): void {
    const [times, errors, values] = [new Float64Array(capacity), new Int16Array(capacity), new Float64Array(capacity)];
    times.set(this.#times);
    errors.set(this.#timeErrors);
    values.set(this.values);
    this.#times = times;
    this.#timeErrors = errors;
    this.values = values;
    this.valueWords = new Int32Array(values.buffer);
  }

  #moveTail(from: number, to: number): void {
    const end = this.length;
    this.resize(end + to - from);
    for (const column of [this.#times, this.#timeErrors, this.values]) column.copyWithin(to, from, end);
  }
}
