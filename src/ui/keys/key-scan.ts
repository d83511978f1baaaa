import { toByteString } from '../../protocol/bytes.ts';
import { type Client, unlessRefused } from '../site/client.ts';
import { searchPattern } from '../text.ts';

const KEYS_A_PAGE = 1000;
/** A search looks at more keys in a step, since few of them are sent. It still holds the server for only milliseconds. */
const COUNTS = { listing: 1000, searching: 5000 };

/** Walks the keys of every node that holds some, a page at a time. */
export class KeyScan {
  readonly keys = new Set<string>();
  /** Roughly how many keys the servers have looked at. */
  visited = 0;
  readonly #client: Client;
  readonly #search: string;
  readonly #type: string | undefined;
  /** Of the nodes that have more. */
  readonly #cursors: Map<string, string>;
  #wanted = KEYS_A_PAGE;

  constructor(client: Client, search: string, type: string | undefined) {
    this.#client = client;
    this.#search = search;
    this.#type = type;
    this.#cursors = new Map(client.keyHolders.map((node) => [node, '0']));
  }

  get isComplete(): boolean {
    return this.#cursors.size === 0;
  }

  wantMore(): void {
    this.#wanted = this.keys.size + KEYS_A_PAGE;
  }

  /** Goes on until the page is full. A node that fails does not keep the others' keys from being listed. */
  async fill(signal: AbortSignal, onProgress: () => void): Promise<void> {
    if (this.visited === 0 && this.#search !== '') await this.#findExact();
    const walk = async (node: string): Promise<void> => {
      while (this.#cursors.has(node) && this.keys.size < this.#wanted && !signal.aborted) {
        await this.#step(node);
        onProgress();
      }
    };
    const outcomes = await Promise.allSettled([...this.#cursors.keys()].map(walk));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  /** A key that is asked for by its whole name shows at once, wherever the walk would meet it. */
  async #findExact(): Promise<void> {
    const name = toByteString(this.#search);
    const type = (await this.#client.call('TYPE', name).catch(unlessRefused)) ?? 'none';
    if (type !== 'none' && type === (this.#type ?? type)) this.keys.add(name);
  }

  async #step(node: string): Promise<void> {
    const filter = [
      ...(this.#search ? ['MATCH', searchPattern(this.#search)] : []),
      ...(this.#type ? ['TYPE', this.#type] : []),
    ];
    const count = filter.length > 0 ? COUNTS.searching : COUNTS.listing;
    const [cursor, keys] = await this.#client.onNode<[string, string[]]>(
      node,
      'SCAN',
      this.#cursors.get(node) as string,
      'COUNT',
      count,
      ...filter,
    );
    for (const key of keys) this.keys.add(key);
    this.visited += count;
    if (cursor === '0') this.#cursors.delete(node);
    else this.#cursors.set(node, cursor);
  }
}
