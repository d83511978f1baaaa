import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { Slice } from '../../protocol/slice.ts';

/** Commands in RESP, built word by word. They stay off the JavaScript heap, however many words they have. */
export class CommandBatch {
  readonly bytes = new ByteBuffer();
  count = 0;
  readonly #words = new ByteBuffer();
  #wordCount = 0;

  /** One command. Its strings are latin1. */
  static of(words: readonly (string | Buffer)[]): CommandBatch {
    const batch = new CommandBatch();
    for (const word of words) batch.addWord(Slice.of(word));
    batch.endCommand();
    return batch;
  }

  addWord(word: Slice): void {
    this.#words.appendText(`$${word.length}\r\n`);
    this.#words.append(word);
    this.#words.appendText('\r\n');
    this.#wordCount++;
  }

  endCommand(): void {
    this.bytes.appendText(`*${this.#wordCount}\r\n`);
    this.bytes.append(this.#words.contents());
    this.#words.length = this.#wordCount = 0;
    this.count++;
  }
}
