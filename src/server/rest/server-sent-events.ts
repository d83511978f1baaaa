import type { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { endsReply, type ReplyToken } from './reply-tokens.ts';

const CR = 0x0d;
const LF = 0x0a;
const SPACE = 0x20;

/** Writes each reply as an event, with an array's items joined by commas: `data: message,channel,text`. */
export class ServerSentEvents {
  readonly #out: ByteBuffer;
  #needsComma = false;

  constructor(out: ByteBuffer) {
    this.#out = out;
  }

  write(token: ReplyToken): void {
    const out = this.#out;
    const { type, content, depth } = token;
    if (depth === 0 && type !== 'end') out.appendText('data: ');
    else if (this.#needsComma && type !== 'end') out.appendText(',');
    this.#needsComma = type !== 'array';
    if (type === 'status' && content.toString('latin1') === 'OK') out.appendText('"OK"');
    else if (type !== 'array' && type !== 'null') this.#writeText(content);
    if (endsReply(token)) out.appendText('\n\n');
  }

  /**
   * A line break continues the event on another `data:` line. That line leaves out the optional space, since
   * Upstash's client would take `data: message,...` for a message of its own.
   */
  #writeText(text: Buffer): void {
    const out = this.#out;
    for (let i = 0; i < text.length; i++) {
      if (text[i] !== CR && text[i] !== LF) out.appendByte(text[i]);
      else if (text[i] === LF || text[i + 1] !== LF) out.appendText(text[i + 1] === SPACE ? '\ndata: ' : '\ndata:');
    }
  }
}
