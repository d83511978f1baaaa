import type { LogLevel } from '../../engine/host.ts';
import type { Address } from '../config/names.ts';
import { NEVER } from '../config/timings.ts';
import type { Contact } from '../links/contact.ts';
import { Conversation, type ReplyHandler } from '../links/conversation.ts';
import { formatHello, HELLO_CHANNEL } from '../links/hello.ts';
import type { Group } from './group.ts';

/** A server that is watched on behalf of one group: its master, a replica, or another sentinel. */
export abstract class Instance {
  abstract readonly kind: 'master' | 'slave' | 'sentinel';
  readonly group: Group;
  readonly address: Address;
  readonly contact: Contact;
  runId = '';
  /** Since when it has been down in this sentinel's own opinion. */
  downSinceMs: number | undefined = undefined;
  /** When it last went down, even if it is up again. */
  lastDownMs = NEVER;
  #helloSentMs = NEVER;

  constructor(group: Group, address: Address, contact: Contact) {
    this.group = group;
    this.address = address;
    this.contact = contact;
    contact.userCount++;
  }

  abstract get name(): string;

  /** The user and the password to log in with. Either may be empty. */
  protected abstract get login(): readonly [user: string, password: string];

  get isDown(): boolean {
    return this.downSinceMs !== undefined;
  }

  get isConnected(): boolean {
    return this.contact.isOpen;
  }

  /** Keeps in touch. This goes on during TILT. */
  tend(nowMs: number): void {
    // A sentinel that listens on no TCP port announces 0.
    if (this.address.port === 0) return;
    this.contact.tend(this, nowMs);
    if (nowMs - this.#helloSentMs > this.group.self.timings['publish-period']) this.sendHello();
  }

  /** Decides whether it is subjectively down. */
  judge(nowMs: number): void {
    if (this.looksDown(nowMs) === this.isDown) return;
    this.downSinceMs = this.isDown ? undefined : nowMs;
    this.lastDownMs = this.downSinceMs ?? this.lastDownMs;
    this.tell('warning', this.isDown ? '+sdown' : '-sdown');
  }

  sendHello(): void {
    const { contact, group } = this;
    this.#helloSentMs = contact.hasRoom ? group.self.timer.nowMs() : NEVER;
    if (contact.hasRoom && contact.conversation)
      this.send(['PUBLISH', HELLO_CHANNEL, formatHello(group, contact.conversation.localHost)]);
  }

  send(words: readonly string[], onReply?: ReplyHandler): void {
    this.contact.conversation?.send(this.group.renamed(words), onReply);
  }

  /** Opens a connection, logs in and names it. */
  converse(purpose: 'cmd' | 'pubsub', onMessage?: ReplyHandler): Conversation {
    const { group, address } = this;
    const [user, password] = this.login;
    // A name may have moved, which is often why the last connection was lost.
    group.self.names.lookUp(address.host);
    const conversation = new Conversation(group.self, address, onMessage);
    if (password !== '') conversation.send(group.renamed(['AUTH', ...(user === '' ? [] : [user]), password]));
    conversation.send(group.renamed(['CLIENT', 'SETNAME', `sentinel-${group.self.id.slice(0, 8)}-${purpose}`]));
    return conversation;
  }

  pingAnswered(_answer: string): void {}

  /** Drops its connections, which are then made again. */
  disconnect(): void {
    this.contact.conversation?.close();
  }

  /** It is no longer watched. */
  release(): void {
    if (--this.contact.userCount === 0) this.disconnect();
  }

  /** Reports an event that concerns it. */
  tell(level: LogLevel, event: string, detail?: string): void {
    const { group } = this;
    const where = ({ name, address }: Instance): string => `${name} ${group.spell(address)}`;
    const subject = `${this.kind} ${where(this)}${this.kind === 'master' ? '' : ` @ ${where(group.master)}`}`;
    group.tell(level, event, detail === undefined ? subject : `${subject} ${detail}`);
  }

  protected looksDown(nowMs: number): boolean {
    return this.contact.silenceMs(nowMs) > this.group.options['down-after-milliseconds'];
  }
}
