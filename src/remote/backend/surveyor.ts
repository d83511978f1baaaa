import { monotonicMs, runAfter } from '#runtime/timers';
import { joinAddress } from '../../protocol/ip-address.ts';
import type { NodeFacts, Survey } from './backend.ts';
import { memberAddress, placeOf, suspicionIn } from './cluster-facts.ts';
import { type Dial, within } from './connection.ts';
import { ConnectionPool } from './connection-pool.ts';
import { type Peer, type Probe, probe } from './probe.ts';
import { SentinelHellos } from './sentinel-hellos.ts';

type Layout = Pick<Survey, 'isCluster' | 'nodes' | 'keyHolders'>;

interface KnownNode {
  facts: NodeFacts;
  /** Undefined while it does not answer. */
  probe?: Probe;
  /** When it last answered, or a peer named it. */
  heardOfAtMs: number;
  /** Its ID in a cluster. */
  id?: string;
  /** The probe that is on its way. */
  visit?: Promise<void>;
}

const PROBE_LIMIT_MS = 3000;
/** How long a survey waits for a node, so that a silent one does not hold up the news of the others. */
const PATIENCE_MS = { usual: 1000, afterFailure: 100 };
const FORGOTTEN_MS = 60_000;
const NO_FACTS = { aliases: [], slots: [], moves: [], keys: {}, memoryBytes: 0, product: '' };

/** Finds every node from the seeds, and remembers them, so that it can follow a failover after a seed has died. */
export class Surveyor {
  readonly #seeds: readonly string[];
  readonly #dial: Dial;
  readonly #prefersHostnames: boolean;
  readonly #connections = new ConnectionPool();
  readonly #hellos: SentinelHellos;
  /** Each node is here under its address and under each alias. */
  readonly #known = new Map<string, KnownNode>();
  #isCluster = false;
  /** The user asked for a replica, and so is not led to its master. */
  #isSeedReplica: boolean | undefined;
  #running: Promise<Layout> | undefined;

  constructor(seeds: readonly string[], dial: Dial, prefersHostnames: boolean) {
    this.#seeds = seeds;
    this.#dial = dial;
    this.#prefersHostnames = prefersHostnames;
    this.#hellos = new SentinelHellos(dial);
    for (const address of seeds) this.#meet({ address, role: 'master' });
  }

  knows(address: string): boolean {
    return this.#known.has(address);
  }

  survey(): Promise<Layout> {
    this.#running ??= this.#crawl().finally(() => {
      this.#running = undefined;
    });
    return this.#running;
  }

  close(): void {
    this.#connections.close();
    this.#hellos.close();
  }

  get #nodes(): KnownNode[] {
    return [...new Set(this.#known.values())];
  }

  async #crawl(): Promise<Layout> {
    const visited = new Set<KnownNode>();
    for (let fresh = this.#nodes; fresh.length > 0; fresh = this.#nodes.filter((node) => !visited.has(node))) {
      for (const node of fresh) visited.add(node);
      await Promise.all(fresh.map((node) => this.#lookAt(node)));
      this.#mergeTwins();
      for (const node of this.#nodes) if (fresh.includes(node)) this.#meetPeersOf(node);
    }
    this.#forgetTheLongGone();
    for (const node of this.#nodes) node.facts = { ...node.facts, ...this.#standingOf(node) };
    const overheard = this.#hellos.sentinels
      .filter(({ address }) => !this.knows(address))
      .map((peer) => ({ ...NO_FACTS, ...peer, master: this.#canonical(peer.master) }));
    const nodes = [...this.#nodes.map(({ facts }) => facts), ...overheard];
    nodes.sort((a, b) => a.address.localeCompare(b.address, 'en', { numeric: true }));
    return { isCluster: this.#isCluster, nodes, keyHolders: this.#keyHolders(nodes) };
  }

  async #lookAt(node: KnownNode): Promise<void> {
    node.visit ??= this.#visit(node).finally(() => {
      node.visit = undefined;
    });
    const { address, problem } = node.facts;
    // Nothing can be shown before the seed has answered or failed.
    if (address === this.#seeds[0] && !node.probe && !problem) return node.visit;
    const patienceMs = problem ? PATIENCE_MS.afterFailure : PATIENCE_MS.usual;
    await Promise.race([node.visit, new Promise<void>((resolve) => runAfter(patienceMs, resolve))]);
    if (!node.probe) node.facts = { ...node.facts, problem: node.facts.problem ?? `${address} has not answered yet` };
  }

  async #visit(node: KnownNode): Promise<void> {
    const { address } = node.facts;
    try {
      const connection = await this.#connections.get(address, () => this.#dial(address));
      node.probe = await within(PROBE_LIMIT_MS, connection, probe(connection));
    } catch (error) {
      // The next connection logs in again, in case that is what was missing.
      this.#connections.drop(address);
      node.probe = undefined;
      node.facts = { ...node.facts, problem: (error as Error).message, warning: undefined, isLinked: false };
      return;
    }
    node.facts = { address, aliases: node.facts.aliases, ...node.probe.facts };
    node.heardOfAtMs = monotonicMs();
    node.id = node.probe.members[0]?.id;
    if (node.probe.isMonitored) this.#hellos.listenTo(address);
    if (address !== this.#seeds[0]) return;
    this.#isCluster = node.id !== undefined;
    this.#isSeedReplica ??= node.facts.role === 'replica';
  }

  #meet({ address, role, master }: Peer): KnownNode {
    const node = this.#known.get(address) ?? { facts: { ...NO_FACTS, address, role, master }, heardOfAtMs: 0 };
    node.heardOfAtMs = monotonicMs();
    this.#known.set(address, node);
    return node;
  }

  #meetPeersOf(node: KnownNode): void {
    for (const peer of node.probe?.peers ?? []) this.#meet(peer);
    for (const member of node.probe?.members ?? []) {
      this.#isCluster = true;
      const address = memberAddress(member, this.#prefersHostnames);
      if (!address) continue;
      const named = member.id === node.id ? node : this.#meet({ address, role: 'master' });
      named.id ??= member.id;
      // A redirection may name it in either way.
      for (const alias of [address, joinAddress(member.ip, member.port)])
        if (!this.knows(alias)) this.#addAlias(named, alias);
    }
  }

  #addAlias(node: KnownNode, alias: string): void {
    this.#known.set(alias, node);
    node.facts = { ...node.facts, aliases: [...node.facts.aliases, alias] };
  }

  /** `localhost:6379` and `127.0.0.1:6379` may be one node. It keeps the address that was known first. */
  #mergeTwins(): void {
    const byRunId = new Map<string, KnownNode>();
    for (const node of this.#nodes) {
      const runId = node.probe?.runId;
      if (runId === undefined) continue;
      const first = byRunId.get(runId) ?? node;
      byRunId.set(runId, first);
      if (first === node) continue;
      this.#connections.drop(node.facts.address);
      for (const alias of [node.facts.address, ...node.facts.aliases]) this.#addAlias(first, alias);
    }
  }

  #forgetTheLongGone(): void {
    // While none answers, any of them may be the first to come back.
    if (!this.#nodes.some((node) => node.probe)) return;
    for (const [address, { facts, heardOfAtMs }] of this.#known)
      if (monotonicMs() - heardOfAtMs > FORGOTTEN_MS && !this.#seeds.includes(facts.address))
        this.#known.delete(address);
  }

  /** What follows from all the nodes' accounts together. */
  #standingOf({ facts, probe, id }: KnownNode): Partial<NodeFacts> {
    const probes = this.#nodes.flatMap((node) => node.probe ?? []);
    const lines = probes.flatMap(({ members }) => members.filter((member) => member.id === id));
    // A node is shown as it sees itself, so that one which is cut off is seen to disagree with the rest.
    const line = probe?.members[0] ?? lines[0];
    const place = line && placeOf(line, (wanted) => this.#nodes.find((node) => node.id === wanted)?.facts.address);
    const opinions = probes.flatMap(({ peers }) =>
      peers.filter(({ address }) => this.#canonical(address) === facts.address),
    );
    const warning = facts.warning ?? suspicionIn(lines) ?? opinions.find((opinion) => opinion.warning)?.warning;
    const { role, master } = place ?? (probe ? facts : (opinions.find((opinion) => opinion.master) ?? facts));
    const masterProbe = role === 'replica' && master ? this.#known.get(master)?.probe : undefined;
    const lagBytes = probe && masterProbe ? Math.max(0, masterProbe.offset - probe.offset) : undefined;
    // A member that the others have forgotten serves no slots.
    const forgotten = !line && probes.length > 0 ? { slots: [], moves: [] } : undefined;
    return { ...place, ...forgotten, role, master: this.#canonical(master), warning, lagBytes };
  }

  #canonical(address: string | undefined): string | undefined {
    return (address && this.#known.get(address)?.facts.address) ?? address;
  }

  #keyHolders(nodes: readonly NodeFacts[]): string[] {
    const masters = nodes.filter(({ role }) => role === 'master');
    const owners = masters.filter(({ slots }) => slots.length > 0);
    if (owners.length > 0) return owners.map(({ address }) => address);
    const seed = (this.#known.get(this.#seeds[0]) as KnownNode).facts;
    if (this.#isSeedReplica || (seed.role === 'master' && !seed.problem)) return [seed.address];
    // Only a master that another node vouches for: a replica that was detached long ago holds other data.
    const working = masters.filter(({ problem }) => !problem);
    const named = [seed, ...nodes]
      .map(({ master }) => master)
      .find((master) => working.some(({ address }) => address === master));
    return [named ?? (seed.role === 'sentinel' ? seed.master : undefined) ?? seed.address];
  }
}
