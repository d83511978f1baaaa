import { joinAddress } from '../../protocol/ip-address.ts';
import type { Address } from '../config/names.ts';
import { NEVER } from '../config/timings.ts';
import { Contact } from '../links/contact.ts';
import { type Conversation, textOf } from '../links/conversation.ts';
import { HelloFeed } from '../links/hello-feed.ts';
import { NO_REPORT, parseReport, type Report } from '../links/report.ts';
import type { Group } from './group.ts';
import { Instance } from './instance.ts';

/** How often a replica is asked for its INFO while its master is in doubt. */
const ALERT_INFO_PERIOD_MS = 1000;
/** The same while a failover waits for it. */
const AWAITED_INFO_PERIOD_MS = 100;

/** A master or a replica. */
export class DataNode extends Instance {
  readonly kind: 'master' | 'slave';
  report: Report;
  /** Its last INFO as it came, and when. */
  info: string | undefined = undefined;
  reportedAtMs = NEVER;
  /** Since when it has reported its present role, and its present role and master. */
  roleSinceMs: number;
  placeSinceMs: number;
  /** When a master was found to have restarted, until it has loaded its data. */
  rebootedAtMs: number | undefined = undefined;
  isScriptKillSent = false;
  readonly #feed = new HelloFeed(this);
  #askedAtMs = NEVER;
  #askedOver: Conversation | undefined;

  constructor(group: Group, kind: 'master' | 'slave', address: Address) {
    super(group, address, new Contact(group.self));
    this.kind = kind;
    this.report = { ...NO_REPORT, role: kind };
    this.roleSinceMs = this.placeSinceMs = group.self.timer.nowMs();
  }

  get name(): string {
    if (this.kind === 'master') return this.group.name;
    return joinAddress(this.group.self.names.shown(this.address), this.address.port);
  }

  override get isConnected(): boolean {
    return this.contact.isOpen && this.#feed.isOpen;
  }

  protected get login(): readonly [string, string] {
    return [this.group.options['auth-user'], this.group.options['auth-pass']];
  }

  override tend(nowMs: number): void {
    super.tend(nowMs);
    if (this.address.port === 0) return;
    this.#feed.tend(nowMs);
    // A connection is often lost because the server restarted or was given another role.
    const isDue = this.#askedOver !== this.contact.conversation || nowMs - this.#askedAtMs > this.infoPeriodMs;
    if (isDue) this.askForReport();
  }

  askForReport(): void {
    if (!this.contact.hasRoom) return;
    this.#askedAtMs = this.group.self.timer.nowMs();
    this.#askedOver = this.contact.conversation;
    this.send(['INFO'], (reply) => this.#takeInfo(textOf(reply)));
  }

  /** Whether it says that it replicates this address. */
  follows(address: Address): boolean {
    return this.report.master !== undefined && this.group.self.names.areSame(this.report.master, address);
  }

  /** Makes it a replica of an address, or with none a master. Its clients are dropped, so that they ask again. */
  replicate(master: Address | undefined): void {
    const target = master ? [this.group.self.names.shown(master), String(master.port)] : ['NO', 'ONE'];
    this.send(['MULTI']);
    this.send(['SLAVEOF', ...target]);
    this.send(['CONFIG', 'REWRITE']);
    this.send(['CLIENT', 'KILL', 'TYPE', 'normal']);
    this.send(['CLIENT', 'KILL', 'TYPE', 'pubsub']);
    this.send(['EXEC'], (reply) => {
      if (reply.type === 'error') this.group.self.log('warning', `${this.name} refused its new role: ${reply.value}`);
      else this.askForReport();
    });
  }

  override pingAnswered(answer: string): void {
    if (answer.startsWith('PONG')) this.rebootedAtMs = undefined;
    if (!this.isDown) this.isScriptKillSent = false;
    if (!this.isDown || this.isScriptKillSent || !answer.startsWith('BUSY')) return;
    this.isScriptKillSent = true;
    this.send(['SCRIPT', 'KILL']);
  }

  override disconnect(): void {
    super.disconnect();
    this.#feed.close();
  }

  protected override looksDown(nowMs: number): boolean {
    if (super.looksDown(nowMs)) return true;
    if (this.kind !== 'master') return false;
    const { options, self } = this.group;
    const graceMs = options['down-after-milliseconds'] + 2 * self.timings['info-period'];
    if (this.report.role === 'slave' && nowMs - this.roleSinceMs > graceMs) return true;
    return nowMs - (this.rebootedAtMs ?? nowMs) > options['master-reboot-down-after-period'];
  }

  private get infoPeriodMs(): number {
    const { failover, master, self } = this.group;
    const usualMs = self.timings['info-period'];
    if (failover?.awaits(this)) return Math.min(usualMs, AWAITED_INFO_PERIOD_MS);
    const isInDoubt = this.kind === 'slave' && (master.isDown || failover || this.report.linkDownMs !== 0);
    return isInDoubt || this.info === undefined ? Math.min(usualMs, ALERT_INFO_PERIOD_MS) : usualMs;
  }

  #takeInfo(info: string | undefined): void {
    const earlier = this.report;
    const report = info === undefined ? undefined : parseReport(info, earlier);
    if (!report) return;
    const nowMs = this.group.self.timer.nowMs();
    this.info = info;
    this.report = report;
    this.reportedAtMs = nowMs;
    if (this.runId !== '' && this.runId !== report.runId) this.#noteReboot(nowMs);
    this.runId = report.runId;
    if (report.master?.host !== earlier.master?.host || report.master?.port !== earlier.master?.port)
      this.placeSinceMs = nowMs;
    if (report.role !== earlier.role) {
      this.roleSinceMs = nowMs;
      const event = report.role === this.kind ? '+role-change' : '-role-change';
      this.tell('verbose', event, `new reported role is ${report.role}`);
    }
    this.group.takeReport(this);
  }

  #noteReboot(nowMs: number): void {
    this.tell('notice', '+reboot');
    if (this.kind !== 'master' || this.group.options['master-reboot-down-after-period'] === 0) return;
    this.rebootedAtMs = nowMs;
    this.contact.ping(this);
  }
}
