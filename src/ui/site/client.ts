import { joinAddress } from '../../protocol/ip-address.ts';
import type { RespValue } from '../../protocol/reply-parser.ts';
import { Slice } from '../../protocol/slice.ts';
import { slotOf } from '../../protocol/slots.ts';
import type { Backend, NodeFacts, Survey, Words } from '../../remote/backend/backend.ts';
import { type Plain, Refusal, toPlain } from '../../remote/plain-reply.ts';
import { type Redirection, redirectionIn } from '../../remote/redirection.ts';

type Word = string | number;

interface Batch {
  readonly commands: Words[];
  readonly replies: Promise<RespValue[]>;
}

const MAX_REDIRECTIONS = 4;

/** For `catch`: a refusal, such as an ACL's, gives undefined. */
export function unlessRefused(error: Error): undefined {
  if (!(error instanceof Refusal)) throw error;
}

/** Runs commands in one database. Those of one moment go in one request, and a key's go to the node that has it. */
export class Client {
  readonly backend: Backend;
  readonly db: number;
  readonly #survey: () => Survey;
  readonly #chosenNode: string | undefined;
  readonly #batches = new Map<string, Batch>();

  constructor(backend: Backend, survey: () => Survey, db: number, chosenNode: string | undefined) {
    this.backend = backend;
    this.db = db;
    this.#survey = survey;
    this.#chosenNode = chosenNode;
  }

  /** The nodes whose keys are shown. */
  get keyHolders(): readonly string[] {
    const { isCluster, keyHolders, nodes } = this.#survey();
    const chosen = nodes.find(({ address }) => address === this.#chosenNode);
    return chosen && !isCluster && chosen.role !== 'sentinel' ? [chosen.address] : keyHolders;
  }

  /** The nodes that are watched, of which the console uses the first. */
  get nodes(): readonly string[] {
    return this.#chosenNode ? [this.#chosenNode] : this.keyHolders;
  }

  holderOf(key: string): string {
    const slot = slotOf(Slice.of(key));
    const owners = this.#survey().nodes.filter(({ slots }) =>
      slots.some(([first, last]) => first <= slot && slot <= last),
    );
    return (owners.find(({ problem }) => !problem) ?? owners[0])?.address ?? this.keyHolders[0];
  }

  /** Where a redirection from a node leads. */
  targetOf({ host, port }: Redirection, from: string): string {
    const address = host === '' ? from.replace(/\d+$/, String(port)) : joinAddress(host, port);
    const isIt = (node: NodeFacts): boolean => node.address === address || node.aliases.includes(address);
    return this.#survey().nodes.find(isIt)?.address ?? address;
  }

  /** An error reply rejects with a Refusal. `Reply` is not checked. */
  async onNode<Reply extends Plain = string>(node: string, ...words: Word[]): Promise<Reply> {
    return toPlain(await this.#send(node, words)) as Reply;
  }

  /** Runs a command that takes its key first. The name may have two words, as 'MEMORY USAGE' has. */
  call<Reply extends Plain = string>(name: string, key: string, ...args: Word[]): Promise<Reply> {
    return this.route(key, [...name.split(' '), key, ...args]);
  }

  async route<Reply extends Plain = string>(key: string, words: readonly Word[]): Promise<Reply> {
    let node = this.holderOf(key);
    let reply = await this.#send(node, words);
    for (let count = 0; count < MAX_REDIRECTIONS; count++) {
      const redirection = redirectionIn(reply);
      if (!redirection) break;
      node = this.targetOf(redirection, node);
      [, reply] = await Promise.all([redirection.isAsk && this.#send(node, ['ASKING']), this.#send(node, words)]);
    }
    return toPlain(reply) as Reply;
  }

  async #send(node: string, words: readonly Word[]): Promise<RespValue> {
    const batch = this.#batches.get(node) ?? this.#openBatch(node);
    const at = batch.commands.push(words.map(String)) - 1;
    return (await batch.replies)[at];
  }

  #openBatch(node: string): Batch {
    const commands: Words[] = [];
    const replies = Promise.resolve().then(() => {
      this.#batches.delete(node);
      const isSentinel = this.#survey().nodes.some(({ address, role }) => address === node && role === 'sentinel');
      return this.backend.run({ node, db: isSentinel ? 0 : this.db, commands });
    });
    this.#batches.set(node, { commands, replies });
    return { commands, replies };
  }
}
