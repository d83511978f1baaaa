import { hideLegacyWording } from './allowances.ts';
import { Client, type ClientOptions } from './client.ts';
import { generatorFor } from './families/index.ts';
import type { Words } from './family.ts';
import { encode } from './link.ts';
import { agree, group, leaves, parseFrame, type Shape } from './shape.ts';

/** Replies that differ. */
export interface Mismatch {
  words: Words;
  subject: Shape;
  reference: Shape;
}

interface PairOptions extends ClientOptions {
  /** Whether the data under test has been through a file or a replica's link. */
  reloaded: boolean;
}

const EVENTS = 'keyspace events';

/** A client of the server under test and one of the reference, which are given the same commands. */
export class Pair {
  readonly reference: Client;
  readonly #clients: Client[];
  readonly #options: PairOptions;
  /** The commands waiting for EXEC, whose views apply to the parts of its reply. */
  #queued: Words[] | undefined;

  constructor(subjectPort: number, referencePort: number, options: PairOptions) {
    this.#clients = [subjectPort, referencePort].map((port) => new Client(port, options));
    this.reference = this.#clients[1];
    this.#options = options;
  }

  /** Sends commands whose replies are not compared. */
  async tell(commands: Words[]): Promise<void> {
    await this.#both((client) => client.pipeline(commands));
  }

  async subscribeToEvents(): Promise<void> {
    await this.#both((client) => client.collect(EVENTS, ['PSUBSCRIBE', '__keyevent@*']));
  }

  /** Compares the keyspace events since the last call. */
  async compareEvents(): Promise<Mismatch | undefined> {
    const [ours, theirs] = await this.#both((client) => client.collect(EVENTS));
    const first = (ours.length > theirs.length ? ours : theirs).findIndex((_, at) => ours[at] !== theirs[at]);
    if (first < 0) return undefined;
    const [subject, reference] = [ours, theirs].map((frames) =>
      group(frames.slice(first, first + 5).map((frame) => group(parseFrame(frame).items.slice(2), 'event'))),
    );
    return { words: [EVENTS], subject, reference };
  }

  /** Sends commands as one pipeline, broken only by probes. A mismatch comes with its index. */
  async compare(commands: readonly Words[]): Promise<[Mismatch, number] | undefined> {
    let pipeline: Words[] = [];
    let origins: number[] = [];
    for (const [index, words] of commands.entries()) {
      const { probe, expand } = generatorFor(words) ?? {};
      for (const command of probe ? [] : (expand?.(words, this.#options.modern) ?? [words])) {
        pipeline.push(command);
        origins.push(index);
      }
      if (!probe && index < commands.length - 1) continue;
      const found = pipeline.length > 0 ? await this.#comparePipeline(pipeline) : undefined;
      if (found) return [found[0], origins[found[1]]];
      [pipeline, origins] = [[], []];
      if (!probe || this.#queued) continue;
      const mismatch = this.#judge(words, await this.#both((client) => probe(client, words)));
      if (mismatch) return [mismatch, index];
    }
    return undefined;
  }

  close(): void {
    for (const client of this.#clients) client.close();
  }

  async #comparePipeline(commands: Words[]): Promise<[Mismatch, number] | undefined> {
    const encoded = encode(commands);
    const [ours, theirs] = await this.#both((client) => client.pipeline(commands, encoded));
    for (const [at, words] of commands.entries()) {
      const mismatch = ours[at] !== theirs[at] && this.#judge(words, [ours[at], theirs[at]].map(parseFrame));
      if (mismatch) return [mismatch, at];
      this.#followTransaction(words, theirs[at]);
    }
    return undefined;
  }

  #followTransaction(words: Words, frame: string): void {
    if (frame === '+QUEUED\r\n') return void this.#queued?.push(words);
    const name = words[0].toUpperCase();
    if (name === 'MULTI' && frame[0] === '+') this.#queued = [];
    if (name === 'EXEC' || (name === 'DISCARD' && frame[0] === '+')) this.#queued = undefined;
  }

  #judge(words: Words, replies: Shape[]): Mismatch | undefined {
    const [subject, reference] = replies
      .map((reply) => this.#view(reply, words))
      .map((reply) => (this.#options.modern ? reply : leaves(hideLegacyWording)(reply)));
    return agree(subject, reference) ? undefined : { words, subject, reference };
  }

  #view(reply: Shape, words: Words): Shape {
    if (reply.type === 'error') return reply;
    const queued = this.#queued;
    if (queued && words[0].toUpperCase() === 'EXEC')
      return { ...reply, items: reply.items.map((item, at) => this.#view(item, queued[at] ?? words)) };
    const { view, legacyView, modernView, reloadedView } = generatorFor(words) ?? {};
    const common = (this.#options.modern ? modernView : legacyView)?.(reply) ?? reply;
    const kept = reloadedView && this.#options.reloaded ? reloadedView(common) : common;
    return view ? view(kept, words) : kept;
  }

  #both<T>(action: (client: Client) => Promise<T>): Promise<T[]> {
    return Promise.all(this.#clients.map(action));
  }
}
