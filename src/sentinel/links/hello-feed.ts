import type { RespValue } from '../../protocol/reply-parser.ts';
import { NEVER } from '../config/timings.ts';
import type { Instance } from '../monitoring/instance.ts';
import { type Conversation, textOf } from './conversation.ts';
import { HELLO_CHANNEL } from './hello.ts';

/** This sentinel's own hellos come back too, so a feed that misses this many is broken. */
const MAX_MISSED_HELLOS = 3;

/** A subscription to the hello channel of a master or a replica. */
export class HelloFeed {
  readonly #source: Instance;
  #conversation: Conversation | undefined;
  #isSubscribed = false;
  #lastHeardMs = NEVER;

  constructor(source: Instance) {
    this.#source = source;
  }

  get isOpen(): boolean {
    return this.#isSubscribed && this.#conversation?.state === 'open';
  }

  tend(nowMs: number): void {
    const { timings } = this.#source.group.self;
    const conversation = this.#conversation;
    const ageMs = nowMs - (conversation?.startedAtMs ?? NEVER);
    if (!conversation || conversation.state === 'closed') {
      if (ageMs >= timings['ping-period']) this.#subscribe();
    } else if (nowMs - this.#lastHeardMs > timings['publish-period'] * MAX_MISSED_HELLOS) {
      if (ageMs > timings['min-link-reconnect-period']) conversation.close();
    }
  }

  close(): void {
    this.#conversation?.close();
  }

  #subscribe(): void {
    const conversation = this.#source.converse('pubsub', (message) => this.#hear(message));
    this.#conversation = conversation;
    this.#isSubscribed = false;
    conversation.send(this.#source.group.renamed(['SUBSCRIBE', HELLO_CHANNEL]), (reply) => {
      if (reply.type === 'error') return conversation.close();
      this.#isSubscribed = true;
      this.#hear(reply);
    });
  }

  #hear(message: RespValue): void {
    const { group } = this.#source;
    this.#lastHeardMs = group.self.timer.nowMs();
    const text = message.type === 'array' && textOf(message.value[0]) === 'message' && textOf(message.value[2]);
    if (text) group.directory.hear(text);
  }
}
