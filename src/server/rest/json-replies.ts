import { StringDecoder } from 'node:string_decoder';
import type { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { Slice } from '../../protocol/slice.ts';
import type { ReplyToken } from './reply-tokens.ts';

export type StringEncoding = 'utf8' | 'base64';

/** A value may be longer than a JavaScript string can be, so it is converted in pieces. */
const PIECE_BYTES = 1024 * 1024;

/** Writes replies as `{"result": ...}` or `{"error": ...}`, with commas between them. */
export class JsonReplies {
  readonly #out: ByteBuffer;
  readonly #encoding: StringEncoding;
  readonly #replyDepth: number;
  #needsComma = false;

  /** A `replyDepth` of 1 takes the items of EXEC's array as the replies. */
  constructor(out: ByteBuffer, encoding: StringEncoding, replyDepth: number) {
    this.#out = out;
    this.#encoding = encoding;
    this.#replyDepth = replyDepth;
  }

  write(token: ReplyToken): void {
    const out = this.#out;
    const { type, content, depth } = token;
    if (this.#needsComma && type !== 'end') out.appendText(',');
    this.#needsComma = type !== 'array';
    if (type === 'error') {
      out.appendText('{"error":');
      this.#writeString(content, 'utf8');
      return out.appendText('}');
    }
    const isReply = depth === this.#replyDepth;
    if (isReply && type !== 'end') out.appendText('{"result":');
    this.#writeValue(token, isReply);
    if (isReply && type !== 'array') out.appendText('}');
  }

  #writeValue({ type, content }: ReplyToken, isReply: boolean): void {
    const out = this.#out;
    if (type === 'array') out.appendText('[');
    else if (type === 'end') out.appendText(']');
    else if (type === 'null') out.appendText('null');
    else if (type === 'integer') out.appendText(content.toString('latin1'));
    // Upstash's client leaves "OK" undecoded only where it is the whole result.
    else if (type === 'status' && isReply && content.toString('latin1') === 'OK') out.appendText('"OK"');
    else this.#writeString(content, this.#encoding);
  }

  #writeString(bytes: Buffer, encoding: StringEncoding): void {
    const out = this.#out;
    const append = (text: string): void =>
      encoding === 'base64'
        ? out.appendText(text)
        : out.append(Slice.of(Buffer.from(JSON.stringify(text).slice(1, -1))));
    out.appendText('"');
    if (bytes.length <= PIECE_BYTES) append(bytes.toString(encoding));
    else {
      const decoder = new StringDecoder(encoding);
      for (let at = 0; at < bytes.length; at += PIECE_BYTES)
        append(decoder.write(bytes.subarray(at, at + PIECE_BYTES)));
      append(decoder.end());
    }
    out.appendText('"');
  }
}
