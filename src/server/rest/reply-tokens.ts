import { asBuffer } from '../../runtime/node/bytes.ts';

const TYPES = { '+': 'status', '-': 'error', ':': 'integer', $: 'bulk', '*': 'array' } as const;
const CR = 0x0d;
const NO_BYTES = Buffer.alloc(0);

/** A value of a reply, or the start or the end of an array. Its bytes are borrowed. */
export interface ReplyToken {
  readonly type: (typeof TYPES)[keyof typeof TYPES] | 'null' | 'end';
  readonly content: Buffer;
  /** As it was in RESP. */
  readonly raw: Buffer;
  /** How many arrays it is in. */
  readonly depth: number;
}

export function endsReply({ type, depth }: ReplyToken): boolean {
  return depth === 0 && type !== 'array';
}

/** Splits the engine's RESP2 into tokens. Unlike a ReplyParser, it builds no tree, so a huge reply takes no heap. */
export class ReplyTokenizer {
  /** For each open array, how many items are still to come. */
  readonly #itemsLeft: number[] = [];
  #unfinished: Buffer = NO_BYTES;

  *read(chunk: Uint8Array): Generator<ReplyToken> {
    const bytes = this.#unfinished.length > 0 ? Buffer.concat([this.#unfinished, chunk]) : asBuffer(chunk);
    const itemsLeft = this.#itemsLeft;
    let at = 0;
    for (let token = this.#tokenAt(bytes, at); token; token = this.#tokenAt(bytes, at)) {
      at += token.raw.length;
      if (token.depth > 0) itemsLeft[token.depth - 1]--;
      if (token.type === 'array') itemsLeft.push(Number(token.content.toString('latin1')));
      yield token;
      while (itemsLeft.at(-1) === 0) {
        itemsLeft.pop();
        yield { type: 'end', content: NO_BYTES, raw: NO_BYTES, depth: itemsLeft.length };
      }
    }
    this.#unfinished = Buffer.from(bytes.subarray(at));
  }

  #tokenAt(bytes: Buffer, start: number): ReplyToken | undefined {
    const lineEnd = bytes.indexOf(CR, start);
    if (lineEnd < 0) return undefined;
    let type: ReplyToken['type'] = TYPES[String.fromCharCode(bytes[start]) as keyof typeof TYPES];
    let [from, to] = [start + 1, lineEnd];
    const size = type === 'bulk' || type === 'array' ? Number(bytes.toString('latin1', from, to)) : 0;
    if (size < 0) type = 'null';
    else if (type === 'bulk') [from, to] = [lineEnd + 2, lineEnd + 2 + size];
    if (to + 2 > bytes.length) return undefined;
    return {
      type,
      content: bytes.subarray(from, to),
      raw: bytes.subarray(start, to + 2),
      depth: this.#itemsLeft.length,
    };
  }
}
