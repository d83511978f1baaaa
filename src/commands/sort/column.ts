import { ByteBuffer, MAX_BUFFER_BYTES } from '../../protocol/byte-buffer.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { Slice } from '../../protocol/slice.ts';

const TOO_LARGE = new CommandError('ERR SORT cannot handle more than 2 GiB of elements or weights');

/** Copies of strings by row number, kept off the JavaScript heap since there may be many millions. */
export class Column {
  length = 0;
  readonly #bytes = new ByteBuffer();
  readonly #bounds: Uint32Array;
  readonly #first = new Slice();
  readonly #second = new Slice();

  constructor(capacity: number) {
    this.#bounds = new Uint32Array(capacity + 1);
  }

  add(string: Slice): void {
    if (this.#bytes.length + string.length > MAX_BUFFER_BYTES) throw TOO_LARGE;
    this.#bytes.append(string);
    this.#bounds[++this.length] = this.#bytes.length;
  }

  /** Borrowed until the column is next used. */
  at(row: number, into = this.#first): Slice {
    return into.point(this.#bytes.block, this.#bounds[row], this.#bounds[row + 1]);
  }

  readonly compare = (a: number, b: number): number => this.at(a).compare(this.at(b, this.#second));
}
