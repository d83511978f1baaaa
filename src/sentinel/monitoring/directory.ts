import type { Address } from '../config/names.ts';
import { Contact } from '../links/contact.ts';
import { type Hello, parseHello } from '../links/hello.ts';
import type { Self } from '../self.ts';
import { Group } from './group.ts';
import { Peer } from './peer.ts';

/** Every group that a sentinel monitors, kept up to date with what other sentinels say. */
export class Directory {
  readonly self: Self;
  readonly groups = new Map<string, Group>();

  constructor(self: Self) {
    this.self = self;
  }

  /** The other sentinels, once for each group that they share with this one. */
  get peers(): Peer[] {
    return [...this.groups.values()].flatMap((group) => group.peers);
  }

  monitor(name: string, address: Address, quorum: number): Group {
    const group = new Group(this, name, address, quorum);
    this.groups.set(name, group);
    return group;
  }

  remove(group: Group): void {
    this.groups.delete(group.name);
    // An answer may still arrive over a connection that other groups share.
    group.failover = undefined;
    group.master.downSinceMs = group.agreedDownSinceMs = undefined;
    for (const instance of group.instances) instance.release();
  }

  addPeer(group: Group, address: Address, runId: string): Peer {
    const twin = this.peers.find((peer) => peer.runId === runId && this.self.names.areSame(peer.address, address));
    const peer = new Peer(group, address, runId, twin?.contact ?? new Contact(this.self));
    group.peers.push(peer);
    return peer;
  }

  /** Takes a message from a hello channel. */
  hear(text: string): void {
    const { id, names } = this.self;
    const hello = parseHello(text);
    if (!hello || hello.senderId === id || !this.groups.has(hello.groupName)) return;
    const hosts = [hello.sender.host, hello.master.host];
    if (!hosts.every((host) => names.accepts(host))) return;
    names.whenKnown(hosts, () => {
      const group = this.groups.get(hello.groupName);
      if (group) this.#adopt(group, hello);
    });
  }

  #adopt(group: Group, hello: Hello): void {
    const { self } = this;
    const known = group.peers.find(({ runId }) => runId === hello.senderId);
    const sender = known && self.names.areSame(known.address, hello.sender) ? known : this.#meet(group, hello, known);
    sender.lastHelloMs = self.timer.nowMs();
    // biome-ignore lint/complexity/useMathMinMax: Math.max takes no bigint.
    const epoch = hello.epoch > hello.configEpoch ? hello.epoch : hello.configEpoch;
    const isNewEpoch = epoch > self.epoch;
    const isNewConfig = hello.configEpoch > group.configEpoch;
    if (isNewEpoch) {
      self.epoch = epoch;
      group.tell('warning', '+new-epoch', String(epoch));
    }
    if (isNewConfig) group.configEpoch = hello.configEpoch;
    const from = group.currentAddress;
    if (isNewConfig && ![from, group.master.address].every((address) => self.names.areSame(address, hello.master))) {
      sender.tell('warning', '+config-update-from');
      group.switchTo(hello.master);
      group.runReconfigScript('observer', from, hello.master);
    } else if (isNewConfig || isNewEpoch || sender !== known) {
      if (group.failover && group.failover.epoch < group.configEpoch) group.failover = undefined;
      self.save();
    }
  }

  /** A sentinel is new or has moved. An ID and an address each stand for one sentinel, or it would vote twice. */
  #meet(group: Group, { sender, senderId }: Hello, known: Peer | undefined): Peer {
    const { names } = this.self;
    const displaced = group.peers.find(({ address }) => names.areSame(address, sender));
    displaced?.tell('notice', '+sentinel-invalid-addr');
    const moved = this.peers.filter(({ runId, address }) => runId === senderId && !names.areSame(address, sender));
    for (const peer of [...moved, ...this.peers.filter(({ runId }) => runId === displaced?.runId)]) {
      peer.group.peers = peer.group.peers.filter((other) => other !== peer);
      peer.release();
    }
    const peer = this.addPeer(group, sender, senderId);
    if (!known) peer.tell('notice', '+sentinel');
    else
      group.master.tell('notice', '+sentinel-address-switch', `ip ${sender.host} port ${sender.port} for ${senderId}`);
    const elsewhere = moved.filter((other) => other.group !== group);
    for (const other of elsewhere) this.addPeer(other.group, sender, senderId);
    if (elsewhere.length > 0)
      peer.tell('notice', '+sentinel-address-update', `${elsewhere.length} additional matching instances`);
    return peer;
  }
}
