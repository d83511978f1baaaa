import { toByteString } from '../../protocol/bytes.ts';
import type { RespValue } from '../../protocol/reply-parser.ts';
import { splitWords } from '../../protocol/words.ts';
import { startsFeed, type Words } from '../../remote/backend/backend.ts';
import { redirectionIn } from '../../remote/redirection.ts';
import { mayHoldSecret } from '../../remote/secret-lines.ts';
import type { Site } from '../site/site.tsx';

export interface Entry {
  readonly id: number;
  readonly line: string;
  readonly replies: readonly RespValue[];
  /** What the console itself has to say, such as help. */
  readonly text?: string;
  /** Where it ran, or that it was stopped. */
  readonly note?: string;
  readonly problem?: string;
}

const MAX_ENTRIES = 200;
const MAX_FEED_REPLIES = 200;
const MAX_REDIRECTIONS = 8;

/** A console's connection, and what has been said on it. It outlives its screen. */
export class Transcript {
  entries: readonly Entry[] = [];
  isInTransaction = false;
  onChange: (() => void) | undefined;
  #session = newSession();
  #isWatching = false;
  #running: AbortController | undefined;
  #queue = Promise.resolve();
  #nextId = 0;

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  /** Lines run one after another, each with the site as it is by then. */
  submit(line: string, site: () => Site): void {
    this.#queue = this.#queue.then(() => this.#run(line, site()));
  }

  say(line: string, text: string): void {
    this.#add({ line, text });
  }

  /** Ends a command that blocks, or a feed. */
  stop(): void {
    this.#running?.abort();
  }

  clear(): void {
    this.entries = [];
    this.onChange?.();
  }

  async #run(line: string, site: Site): Promise<void> {
    const words = splitWords(toByteString(line));
    if (!words) return void this.#add({ line, problem: 'A quote is not closed, or is closed inside a word.' });
    const running = new AbortController();
    this.#running = running;
    const id = this.#add({ line: mayHoldSecret(line) ? `${line.trim().split(/\s/, 1)} •••` : line });
    let outcome: Partial<Entry>;
    try {
      if (/^select$/i.test(words[0])) outcome = await this.#select(words, site);
      else if (startsFeed(words)) outcome = await this.#listen(id, words, site, running.signal);
      else outcome = await this.#exchange(words, site, running.signal);
    } catch (error) {
      // Whether the connection still has its transaction is not known, so it is not used again.
      this.#startOver();
      outcome = running.signal.aborted ? { note: 'stopped' } : { problem: (error as Error).message };
    }
    this.#running = undefined;
    this.#update(id, () => outcome);
  }

  /** Nothing is sent twice but after a redirection: a command whose reply was lost may have run. */
  async #exchange(words: Words, { client, survey }: Site, signal: AbortSignal): Promise<Partial<Entry>> {
    const mustResume = this.isInTransaction || this.#isWatching;
    let [node, commands] = [client.nodes[0], [words]];
    for (let count = 0; ; count++) {
      const db = survey.nodes.find(({ address }) => address === node)?.role === 'sentinel' ? 0 : client.db;
      const replies = await client.backend.run({ node, db, commands, session: this.#session, mustResume }, signal);
      const reply = replies.at(-1) as RespValue;
      // On another connection, the command would run outside its transaction.
      const redirection = !mustResume && !/^watch$/i.test(words[0]) && count < MAX_REDIRECTIONS && redirectionIn(reply);
      if (!redirection) {
        this.#observe(words[0].toLowerCase(), reply);

        return { replies: [reply], note: survey.nodes.length > 1 ? node : undefined };
      }
      node = client.targetOf(redirection, node);
      commands = redirection.isAsk ? [['ASKING'], words] : [words];
    }
  }

  #observe(name: string, reply: RespValue): void {
    const endsTransaction = this.isInTransaction && (name === 'exec' || name === 'discard');
    if (endsTransaction && !/wrong number of arguments/.test(String(reply.value)))
      this.isInTransaction = this.#isWatching = false;
    if (reply.type === 'error' || reply.value === 'QUEUED') return;
    if (name === 'multi') this.isInTransaction = true;
    if (name === 'watch' || name === 'unwatch') this.#isWatching = name === 'watch';
    if (name === 'reset' || name === 'quit') this.#startOver();
  }

  /** The whole page moves to the other database, where the console has another connection. */
  async #select([, db, ...rest]: Words, { client, go }: Site): Promise<Partial<Entry>> {
    if (this.isInTransaction || this.#isWatching)
      return { problem: 'The console cannot change its database during a transaction.' };
    if (!/^\d{1,9}$/.test(db ?? '') || rest.length > 0) return { problem: "SELECT takes a database's number." };
    await client.backend.run({ node: client.nodes[0], db: Number(db), commands: [], session: this.#session });
    go({ db: String(Number(db)), key: undefined });
    // The next line must find the page in its new place.
    await new Promise((resolve) => setTimeout(resolve));
    return { replies: [{ type: 'status', value: 'OK' }] };
  }

  async #listen(id: number, command: Words, { client }: Site, signal: AbortSignal): Promise<Partial<Entry>> {
    const nodes = /^monitor$/i.test(command[0])
      ? client.nodes
      : [/^ssubscribe$/i.test(command[0]) ? client.holderOf(command[1] ?? '') : client.nodes[0]];
    const feeding = client.backend.feed(
      { nodes, command },
      ({ items }) =>
        this.#update(id, ({ replies }) => ({
          replies: [...replies, ...items.map(({ reply }) => reply)].slice(-MAX_FEED_REPLIES),
        })),
      signal,
    );
    // A feed has a connection of its own, so its end leaves a transaction as it was.
    return feeding.then(
      () => ({}),
      (error: Error) => (signal.aborted ? { note: 'stopped' } : { problem: error.message }),
    );
  }

  #startOver(): void {
    this.#session = newSession();
    this.isInTransaction = this.#isWatching = false;
  }

  #add(entry: Omit<Entry, 'id' | 'replies'>): number {
    this.entries = [...this.entries, { id: this.#nextId, replies: [], ...entry }].slice(-MAX_ENTRIES);
    this.onChange?.();
    return this.#nextId++;
  }

  #update(id: number, change: (entry: Entry) => Partial<Entry>): void {
    this.entries = this.entries.map((entry) => (entry.id === id ? { ...entry, ...change(entry) } : entry));
    this.onChange?.();
  }
}

function newSession(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join('-');
}
