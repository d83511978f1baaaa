import type { LuaState } from '../runtime/state.ts';

const CHUNK_BYTES = 4096;

/** Builds a string of any length, charging for it as it grows. */
export class TextBuilder {
  length = 0;
  readonly #state: LuaState;
  readonly #chunks: string[] = [];
  #tail = '';

  constructor(state: LuaState) {
    this.#state = state;
  }

  add(text: string): void {
    this.length += text.length;
    if (this.#tail.length + text.length < CHUNK_BYTES) {
      this.#tail += text;
      return;
    }
    this.#state.chargeString(this.length, this.#tail.length + text.length);
    // Joining makes the many small pieces one flat string.
    this.#chunks.push([this.#tail, text].join(''));
    this.#tail = '';
  }

  /** Adds text with single characters replaced, a chunk at a time since the result may be much longer. */
  addEscaped(text: string, special: RegExp, replace: (char: string) => string): void {
    for (let at = 0; at < text.length; at += CHUNK_BYTES)
      this.add(text.slice(at, at + CHUNK_BYTES).replace(special, replace));
  }

  finish(): string {
    this.#state.chargeString(this.length);
    return this.#chunks.length === 0 ? this.#tail : [...this.#chunks, this.#tail].join('');
  }
}
