import type { LogLevel } from '../../engine/host.ts';
import type { Address } from '../config/names.ts';
import { defaultGroupOptions, type GroupOptions } from '../config/options.ts';
import { NEVER } from '../config/timings.ts';
import { Ballot, MAX_STAGGER_MS } from '../failover/ballot.ts';
import { Failover } from '../failover/failover.ts';
import { recallIfStray } from '../failover/strays.ts';
import type { Self } from '../self.ts';
import { DataNode } from './data-node.ts';
import type { Directory } from './directory.ts';
import type { Instance } from './instance.ts';
import type { Peer } from './peer.ts';

/** A monitored master under its name, with its replicas and the other sentinels that watch it. */
export class Group {
  readonly name: string;
  readonly self: Self;
  readonly directory: Directory;
  readonly options: GroupOptions;
  /** What its servers call a command, by the usual name in upper case. */
  readonly commandNames = new Map<string, string>();
  readonly ballot = new Ballot(this);
  master: DataNode;
  replicas: DataNode[] = [];
  peers: Peer[] = [];
  /** The epoch of the failover that made the master. Of two views, the one with the later epoch wins. */
  configEpoch = 0n;
  /** Since when a quorum has agreed that the master is down. */
  agreedDownSinceMs: number | undefined = undefined;
  failover: Failover | undefined = undefined;
  #delayLoggedFor = NEVER;

  constructor(directory: Directory, name: string, address: Address, quorum: number) {
    this.directory = directory;
    this.self = directory.self;
    this.name = name;
    this.options = defaultGroupOptions(this.self.timings, quorum);
    this.master = new DataNode(this, 'master', address);
  }

  get instances(): Instance[] {
    return [this.master, ...this.replicas, ...this.peers];
  }

  /** Of all the sentinels known, reachable or not. */
  get majority(): number {
    return ((this.peers.length + 1) >> 1) + 1;
  }

  /** Where clients should write: a promoted replica counts before its failover has ended. */
  get currentAddress(): Address {
    const stage = this.failover?.stage;
    return (stage?.name === 'reconf_slaves' ? stage.chosen : this.master).address;
  }

  tick(): void {
    const nowMs = this.self.timer.nowMs();
    const { instances } = this;
    for (const instance of instances) instance.tend(nowMs);
    if (this.self.isTilted()) return;
    for (const instance of instances) instance.judge(nowMs);
    for (const peer of this.peers) peer.consult(nowMs);
    this.decide();
  }

  /** Acts on what is known. It runs after every answer too, so a failover never waits for a tick. */
  decide(): void {
    if (this.self.isTilted()) return;
    this.#countAgreement();
    if (this.agreedDownSinceMs !== undefined && !this.failover && this.#mayStand()) this.startFailover(false);
    this.failover?.advance();
  }

  /** Stands for leader in a new epoch, unless its vote for itself cannot be saved. */
  startFailover(isForced: boolean): boolean {
    const { ballot, self } = this;
    const epoch = self.epoch + 1n;
    // Others may stand too until they are asked, and split the vote, so the requests do not wait for the disk.
    if (this.master.isDown) for (const peer of this.peers) peer.ask(epoch);
    if (!ballot.cast(self.id, epoch)) {
      // Those who voted for it now rest, and must get their turn before it asks again.
      ballot.castAtMs = self.timer.nowMs() + 2 * this.options['failover-timeout'] + MAX_STAGGER_MS;
      return false;
    }
    this.failover = new Failover(this, epoch, isForced);
    this.master.tell('warning', '+try-failover');
    ballot.announce();
    for (const replica of this.replicas) replica.askForReport();
    return true;
  }

  takeReport(node: DataNode): void {
    const { replicas, master } = node.report;
    const hosts = [...replicas, ...(master ? [master] : [])].map(({ host }) => host);
    this.self.names.whenKnown(hosts, () => {
      if (node.contact.userCount === 0) return;
      if (node === this.master) this.#discoverReplicas(replicas);
      else if (!this.self.isTilted()) recallIfStray(node);
      if (this.failover) this.decide();
    });
  }

  /** Returns nothing if it is known already. */
  addReplica(address: Address): DataNode | undefined {
    const isIt = (node: DataNode): boolean => this.self.names.areSame(node.address, address);
    if (isIt(this.master) || this.replicas.some(isIt)) return undefined;
    const replica = new DataNode(this, 'slave', address);
    this.replicas.push(replica);
    return replica;
  }

  /** Takes another server as the master, and all the rest as its replicas. */
  switchTo(address: Address): void {
    const others = [...this.replicas, this.master].map((node) => node.address);
    const change = `${this.name} ${this.spell(this.master.address)} ${this.spell(address)}`;
    this.#startOver(address);
    const replicas = others.map((other) => this.addReplica(other));
    this.self.save();
    this.tell('warning', '+switch-master', change);
    for (const replica of replicas) replica?.tell('notice', '+slave');
  }

  /** Forgets the replicas and the other sentinels. Those that still exist are found again. */
  reset(): void {
    this.#startOver(this.currentAddress);
    for (const peer of this.peers.splice(0)) peer.release();
    this.master.tell('warning', '+reset-master');
  }

  renamed(words: readonly string[]): readonly string[] {
    const name = this.commandNames.get(words[0]);
    return name === undefined ? words : words.with(0, name);
  }

  spell(address: Address): string {
    return `${this.self.names.shown(address)} ${address.port}`;
  }

  /** Logs and publishes an event. A warning also goes to the notification script. */
  tell(level: LogLevel, event: string, text: string): void {
    this.self.log(level, `${event} ${text}`);
    this.self.publish(event, text);
    if (level === 'warning') this.self.scripts.add(this.options['notification-script'], [event, text]);
  }

  runReconfigScript(role: 'leader' | 'observer', from: Address, to: Address): void {
    const words = [from, to].flatMap((address) => [this.self.names.shown(address), String(address.port)]);
    this.self.scripts.add(this.options['client-reconfig-script'], [this.name, role, 'start', ...words]);
  }

  #startOver(address: Address): void {
    for (const node of [this.master, ...this.replicas]) node.release();
    for (const peer of this.peers) peer.forgetAnswer();
    this.master = new DataNode(this, 'master', address);
    this.replicas = [];
    this.failover = undefined;
    this.agreedDownSinceMs = undefined;
    this.ballot.castAtMs = NEVER;
  }

  #discoverReplicas(addresses: readonly Address[]): void {
    const usable = addresses.filter(({ host }) => this.self.names.accepts(host));
    const found = usable.flatMap((address) => this.addReplica(address) ?? []);
    for (const replica of found) replica.tell('notice', '+slave');
    if (found.length > 0) this.self.save();
  }

  #countAgreement(): void {
    const { master, options } = this;
    const count = master.isDown ? 1 + this.peers.filter((peer) => peer.saysMasterIsDown).length : 0;
    const isAgreed = count >= options.quorum;
    if (isAgreed === (this.agreedDownSinceMs !== undefined)) return;
    this.agreedDownSinceMs = isAgreed ? this.self.timer.nowMs() : undefined;
    if (isAgreed) master.tell('warning', '+odown', `#quorum ${count}/${options.quorum}`);
    else master.tell('warning', '-odown');
  }

  #mayStand(): boolean {
    const { castAtMs } = this.ballot;
    const delayMs = castAtMs + 2 * this.options['failover-timeout'] - this.self.timer.nowMs();
    if (delayMs > 0 && this.#delayLoggedFor !== castAtMs)
      this.self.log('notice', `Next failover delay: I will not start a failover for ${Math.ceil(delayMs)} ms`);
    this.#delayLoggedFor = castAtMs;
    return delayMs <= 0;
  }
}
