import type { Reply } from '../../../protocol/reply.ts';

/** A simple string, as Redis sends names, unless the text cannot be one. */
export function writeName(reply: Reply, name: string): void {
  if (/[\r\n]/.test(name)) reply.text(name);
  else reply.status(name);
}

/** The frame around the results of FT.SEARCH and FT.AGGREGATE, which is a map in RESP3 and a flat array in RESP2. */
export class Results {
  readonly #isMap: boolean;
  readonly #reply: Reply;
  readonly #start: number;
  #elementCount = 0;

  constructor(reply: Reply) {
    this.#reply = reply;
    this.#isMap = reply.protocol === 3;
    if (this.#isMap) {
      reply.map(5);
      reply.status('attributes');
      reply.array(0);
      for (const word of ['format', 'STRING', 'results']) reply.status(word);
    }
    this.#start = reply.position;
  }

  /** Writes one result, from its named parts. */
  add(parts: readonly (readonly [name: string, write: () => void])[]): void {
    const reply = this.#reply;
    this.#elementCount += this.#isMap ? 1 : parts.length;
    if (this.#isMap) reply.map(parts.length + 1);
    for (const [name, write] of parts) {
      if (this.#isMap) reply.status(name);
      write();
    }
    if (!this.#isMap) return;
    reply.status('values');
    reply.array(0);
  }

  end(total: number): void {
    const reply = this.#reply;
    if (!this.#isMap) {
      reply.insertInteger(total, this.#start);
      return reply.array(1 + this.#elementCount, this.#start);
    }
    reply.array(this.#elementCount, this.#start);
    reply.status('total_results');
    reply.integer(total);
    reply.status('warning');
    reply.array(0);
  }
}
