import type { RespValue } from '../../protocol/reply-parser.ts';
import { NEVER } from '../config/timings.ts';
import type { Instance } from '../monitoring/instance.ts';
import type { Self } from '../self.ts';
import type { Conversation } from './conversation.ts';

const MAX_PENDING_COMMANDS = 100;
/** A server that is loading, or has lost its master, is still alive. */
const SIGN_OF_LIFE = /^(PONG|LOADING|MASTERDOWN)/;

/**
 * The connection over which commands go to one server, and how it has answered pings.
 * Another sentinel has one, however many masters both monitor.
 */
export class Contact {
  conversation: Conversation | undefined = undefined;
  /** How many instances use it. */
  userCount = 0;
  /** Since when a good answer has been awaited. A new contact has yet to prove itself. */
  awaitedSinceMs: number | undefined;
  lastAnswerMs: number;
  lastGoodAnswerMs: number;
  readonly #self: Self;
  #lastPingMs = NEVER;

  constructor(self: Self) {
    this.#self = self;
    this.awaitedSinceMs = this.lastAnswerMs = this.lastGoodAnswerMs = self.timer.nowMs();
  }

  get isOpen(): boolean {
    return this.conversation?.state === 'open';
  }

  /** Whether it is open, and not so far behind that routine commands would only pile up. */
  get hasRoom(): boolean {
    return this.isOpen && (this.conversation?.pendingCount ?? 0) < MAX_PENDING_COMMANDS * this.userCount;
  }

  /** For how long the server has failed to show that it is alive. */
  silenceMs(nowMs: number): number {
    return nowMs - (this.awaitedSinceMs ?? (this.isOpen ? nowMs : this.lastGoodAnswerMs));
  }

  /** Connects, pings, or gives up on a connection that has gone quiet, whichever is due. */
  tend(instance: Instance, nowMs: number): void {
    const { timings } = this.#self;
    const { conversation } = this;
    const downAfterMs = instance.group.options['down-after-milliseconds'];
    const ageMs = nowMs - (conversation?.startedAtMs ?? NEVER);
    if (!conversation || conversation.state === 'closed') {
      if (ageMs < timings['ping-period']) return;
      this.conversation = instance.converse('cmd');
      return this.ping(instance);
    }
    const sinceAnswerMs = nowMs - this.lastAnswerMs;
    const isQuiet = Math.min(this.silenceMs(nowMs), sinceAnswerMs) > downAfterMs / 2;
    if (isQuiet && ageMs > timings['min-link-reconnect-period']) return conversation.close();
    const periodMs = Math.min(downAfterMs, timings['ping-period']);
    if (this.hasRoom && sinceAnswerMs > periodMs && nowMs - this.#lastPingMs > periodMs / 2) this.ping(instance);
  }

  ping(instance: Instance): void {
    this.#lastPingMs = this.#self.timer.nowMs();
    this.awaitedSinceMs ??= this.#lastPingMs;
    instance.send(['PING'], (reply) => this.#answered(instance, reply));
  }

  #answered(instance: Instance, reply: RespValue): void {
    const answer = reply.type === 'status' || reply.type === 'error' ? reply.value : '';
    this.lastAnswerMs = this.#self.timer.nowMs();
    if (SIGN_OF_LIFE.test(answer)) {
      this.lastGoodAnswerMs = this.lastAnswerMs;
      this.awaitedSinceMs = undefined;
    }
    instance.pingAnswered(answer);
  }
}
