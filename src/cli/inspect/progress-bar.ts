import type { WriteStream } from 'node:tty';
import { countText } from '../../remote/analysis/wording.ts';

const REDRAW_MS = 100;
const BAR_COLUMNS = 30;
const CLEAR_LINE = '\r\x1b[K';

/** One line that rewrites itself on a terminal. Anywhere else it writes nothing. */
export class ProgressBar {
  readonly #stream: WriteStream;
  #drawnAtMs = -Infinity;

  constructor(stream: WriteStream) {
    this.#stream = stream;
  }

  show(share: number, keys: number): void {
    if (!this.#stream.isTTY || performance.now() - this.#drawnAtMs < REDRAW_MS) return;
    this.#drawnAtMs = performance.now();
    const bar = '█'.repeat(Math.round(share * BAR_COLUMNS)).padEnd(BAR_COLUMNS, '░');
    const line = `${String(Math.floor(share * 100)).padStart(3)}% ${bar} ${countText(keys, 'key')}`;
    // A line that wraps could not be rewritten.
    this.#stream.write(CLEAR_LINE + line.slice(0, (this.#stream.columns || Infinity) - 1));
  }

  clear(): void {
    if (this.#stream.isTTY) this.#stream.write(CLEAR_LINE);
  }
}
