import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { Words } from './family.ts';

const REPLY_TIMEOUT_MS = 50_000;

/** The server hung or went away. */
export class NoReply extends Error {}

export function encode(commands: readonly Words[]): string {
  let text = '';
  for (const words of commands) {
    text += `*${words.length}\r\n`;
    for (const word of words) text += `$${word.length}\r\n${word}\r\n`;
  }
  return text;
}

/**
 * A connection that hands out replies unparsed, as latin1 text. Nearly all are the same bytes on both
 * servers, and comparing them so is what makes millions of commands affordable.
 */
export class Link {
  readonly #socket: Socket;
  readonly #frames: string[] = [];
  #unframed = '';
  #scanned = 0;
  /** How many values the unfinished frame still lacks. */
  #missing = 1;
  #wake: (() => void) | undefined;

  private constructor(socket: Socket) {
    this.#socket = socket;
    socket.setNoDelay().setEncoding('latin1');
    socket.on('data', (text: string) => this.#receive(text));
    socket.on('error', () => this.close());
    socket.on('close', () => this.#wake?.());
  }

  static async open(port: number): Promise<Link> {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect').catch((error) => Promise.reject(new NoReply(String(error))));
    return new Link(socket);
  }

  write(text: string): void {
    this.#socket.write(text, 'latin1');
  }

  async read(count: number): Promise<string[]> {
    await this.#until(() => this.#frames.length >= count);
    return this.#frames.splice(0, count);
  }

  /** The frames before the one that ends so. */
  async readUpTo(ending: string): Promise<string[]> {
    await this.#until(() => this.#frames.at(-1)?.endsWith(ending) === true);
    return this.#frames.splice(0).slice(0, -1);
  }

  async readToEnd(): Promise<string[]> {
    await this.#until(() => this.#socket.closed);
    return this.#frames.splice(0);
  }

  close(): void {
    this.#socket.destroy();
  }

  async #until(isDone: () => boolean): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve, reject) => {
      timer = setTimeout(() => reject(new NoReply('timed out')), REPLY_TIMEOUT_MS);
      this.#wake = () => {
        if (isDone()) resolve();
        else if (this.#socket.closed) reject(new NoReply('connection lost'));
      };
      this.#wake();
    }).finally(() => clearTimeout(timer));
  }

  #receive(more: string): void {
    const text = this.#unframed + more;
    let start = 0;
    for (let end = this.#skipValue(text); end > 0; end = this.#skipValue(text)) {
      this.#scanned = end;
      if (--this.#missing > 0) continue;
      this.#frames.push(text.slice(start, end));
      this.#missing = 1;
      start = end;
    }
    this.#unframed = text.slice(start);
    this.#scanned -= start;
    this.#wake?.();
  }

  /** Where the next string, scalar or header ends, or 0 if it has not all arrived. */
  #skipValue(text: string): number {
    const lineEnd = text.indexOf('\n', this.#scanned) + 1;
    const marker = text[this.#scanned];
    if (lineEnd === 0 || !'$=*~>%'.includes(marker)) return lineEnd;
    const length = Number(text.slice(this.#scanned + 1, lineEnd - 2));
    if (length < 0) return lineEnd;
    if (marker === '$' || marker === '=') return lineEnd + length + 2 <= text.length ? lineEnd + length + 2 : 0;
    this.#missing += marker === '%' ? 2 * length : length;
    return lineEnd;
  }
}
