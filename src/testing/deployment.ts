import { join } from '#runtime/paths';
import { delay, monotonicMs } from '#runtime/timers';
import { createWorkspace } from '#workspace';
import type { Pause } from '../cluster/setup/join.ts';
import { apiError, invalidArgument, withCode } from '../server/api-error.ts';
import type { Address, Topology, TopologyOptions } from './api.ts';
import { Node, type NodePlan } from './node.ts';
import { Switchboard } from './partitions.ts';

const POLL_MS = 10;
const SETTLE_TIMEOUT_MS = 10_000;
/** Generous, since a start that fails because the machine is busy helps nobody. */
export const START_TIMEOUT_MS = 60_000;
const MAX_NODES = 100;

/** What clusters and Sentinel groups share: nodes, their files and the network between them. */
export abstract class Deployment implements Topology {
  readonly nodes: Node[] = [];
  readonly #workspace = createWorkspace();
  readonly #switchboard = new Switchboard();
  readonly #log: TopologyOptions['log'];
  #isClosed = false;

  constructor({ log }: TopologyOptions) {
    this.#log = log;
  }

  abstract get addresses(): Address[];

  get replicas(): Node[] {
    return this.reachable('replica');
  }

  settled(timeoutMs = SETTLE_TIMEOUT_MS): Promise<void> {
    return this.waitOut(() => this.findUnrest(), timeoutMs);
  }

  heal(): void {
    this.#switchboard.move(this.nodes, undefined);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.nodes.map((node) => node.retire()));
    await this.#workspace.remove();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Leaves nothing behind if it fails. */
  async start(): Promise<this> {
    try {
      await this.form();
      await this.settled(START_TIMEOUT_MS);
      return this;
    } catch (error) {
      await this.close();
      throw withCode('RESPITE_START_FAILED', error as Error);
    }
  }

  protected abstract form(): Promise<void>;

  /** Says what keeps the topology from being settled, if anything does. */
  protected abstract findUnrest(): string | undefined;

  protected reachable(role: Node['role']): Node[] {
    return this.nodes.filter((node) => node.isReachable && node.role === role);
  }

  protected nodeOn(port: number | undefined): Node | undefined {
    return this.nodes.find((node) => node.port === port);
  }

  protected async add(count: number, plan: NodePlan): Promise<Node[]> {
    const added = Array.from({ length: count }, (_, at) => {
      const dir = join(this.#workspace.root, String(this.nodes.length + at));
      return new Node({ ...plan, log: this.#log }, dir, this.#workspace, this.#switchboard);
    });
    this.nodes.push(...added);
    this.#switchboard.stations.push(...added);
    await Promise.all(added.map((node) => node.restart()));
    return added;
  }

  protected findUnsyncedReplica(): string | undefined {
    const isSynced = (replica: Node): boolean => {
      const master = this.nodeOn(Number(/master_port:(\d+)/.exec(replica.info('replication'))?.[1]));
      const isServed = master?.isReachable && master.role === 'master';
      return (
        isServed === true &&
        master.info('replication').includes(`port=${replica.port},state=online`) &&
        replica.info('replication').includes('master_link_status:up')
      );
    };
    const replica = this.replicas.find((each) => !isSynced(each));
    return replica && `the replica on port ${replica.port} is not in sync with a reachable master`;
  }

  protected async waitOut(
    findProblem: () => string | undefined | Promise<string | undefined>,
    timeoutMs: number,
  ): Promise<void> {
    const pause = this.pauseFor(timeoutMs);
    for (let problem = await findProblem(); problem; problem = await findProblem()) await pause(problem);
  }

  protected pauseFor(timeoutMs: number): Pause {
    const deadlineMs = monotonicMs() + timeoutMs;
    return async (problem) => {
      if (this.#isClosed) throw apiError('RESPITE_CLOSED', 'The topology is closed');
      if (!(monotonicMs() < deadlineMs))
        throw apiError('RESPITE_NOT_SETTLED', `Not settled after ${timeoutMs} ms: ${problem}`);
      await delay(POLL_MS);
    };
  }
}

export function addressOf({ host, port }: Address): Address {
  return { host, port };
}

export function requireCount(name: string, count: number, least: number, most = MAX_NODES): void {
  if (!Number.isInteger(count) || count < least || count > most)
    throw invalidArgument(`${name} must be a whole number from ${least} to ${most}: got ${count}`, RangeError);
}

/** The settings of data nodes: the user's, over those that make replication start at once and pass a password. */
export function dataConfig({ config }: TopologyOptions): TopologyOptions['config'] {
  return { 'repl-diskless-sync-delay': 0, save: '', masterauth: config?.requirepass, ...config };
}
