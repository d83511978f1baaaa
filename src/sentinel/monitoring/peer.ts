import type { RespValue } from '../../protocol/reply-parser.ts';
import type { Address } from '../config/names.ts';
import { NEVER } from '../config/timings.ts';
import type { Contact } from '../links/contact.ts';
import { textOf } from '../links/conversation.ts';
import type { Group } from './group.ts';
import { Instance } from './instance.ts';

/** An answer counts for this many ask periods. */
const ANSWER_LIFE_PERIODS = 5;

/** Another sentinel that monitors the same master. */
export class Peer extends Instance {
  readonly kind = 'sentinel';
  lastHelloMs: number;
  saysMasterIsDown = false;
  /** Its last vote that it has told of. */
  leader: string | undefined = undefined;
  leaderEpoch = 0n;
  #askedAtMs = NEVER;
  #answeredAtMs = NEVER;

  constructor(group: Group, address: Address, runId: string, contact: Contact) {
    super(group, address, contact);
    this.runId = runId;
    this.lastHelloMs = group.self.timer.nowMs();
  }

  get name(): string {
    return this.runId;
  }

  protected get login(): readonly [string, string] {
    const { options, password } = this.group.self;
    return options['sentinel-pass'] === '' ? ['', password()] : [options['sentinel-user'], options['sentinel-pass']];
  }

  /** While the master is down, keeps asking whether it agrees. */
  consult(nowMs: number): void {
    const periodMs = this.group.self.timings['ask-period'];
    if (nowMs - this.#answeredAtMs > periodMs * ANSWER_LIFE_PERIODS) this.forgetAnswer();
    if (this.group.master.isDown && nowMs - this.#askedAtMs >= periodMs) this.ask(this.group.failover?.epoch);
  }

  /** Asks whether the master is down, and for its vote if given an epoch in which this sentinel stands. */
  ask(epoch: bigint | undefined): void {
    const { master, self } = this.group;
    this.#askedAtMs = this.contact.hasRoom ? self.timer.nowMs() : NEVER;
    if (!this.contact.hasRoom) return;
    const address = [self.names.shown(master.address), String(master.address.port)];
    const candidacy = epoch === undefined ? [String(self.epoch), '*'] : [String(epoch), self.id];
    this.send(['SENTINEL', 'is-master-down-by-addr', ...address, ...candidacy], (reply) => {
      // The answer is about the master of that time.
      if (this.group.master === master) this.#takeAnswer(reply);
    });
  }

  forgetAnswer(): void {
    this.saysMasterIsDown = false;
    this.leader = undefined;
  }

  #takeAnswer(reply: RespValue): void {
    const [isDown, vote, epoch] = reply.type === 'array' ? reply.value : [];
    const leader = textOf(vote);
    if (isDown?.type !== 'integer' || leader === undefined || epoch?.type !== 'integer') return;
    const { self } = this.group;
    this.#answeredAtMs = self.timer.nowMs();
    this.saysMasterIsDown = isDown.value === 1;
    if (leader !== '*') {
      if (this.leaderEpoch !== BigInt(epoch.value))
        self.log('notice', `${this.name} voted for ${leader} ${epoch.value}`);
      this.leader = leader;
      this.leaderEpoch = BigInt(epoch.value);
    }
    this.group.decide();
  }
}
