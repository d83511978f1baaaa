import { toByteString } from '../protocol/bytes.ts';
import { quote } from '../protocol/words.ts';
import { apiError, invalidArgument } from '../server/api-error.ts';
import { requireKnownOptions } from '../server/embedding/options.ts';
import type { Address, SentinelOptions, TestSentinel } from './api.ts';
import { addressOf, Deployment, dataConfig, requireCount, START_TIMEOUT_MS } from './deployment.ts';
import type { Node } from './node.ts';

const FAILOVER_TIMEOUT_MS = 1000;
const MAX_DOWN_AFTER_MS = 2 ** 31 - 1;
/** Redis's protocol, with waits that suit one machine, whose process may well stand still for a while. */
const QUICK_TIMINGS = {
  'info-period': 200,
  'ping-period': 200,
  'ask-period': 100,
  'publish-period': 100,
  'tilt-period': 500,
};

export async function createSentinelGroup(options: SentinelOptions): Promise<TestSentinel> {
  requireKnownOptions(options, ['name', 'replicas', 'sentinels', 'quorum', 'downAfterMs', 'config', 'log']);
  const { name = 'mymaster', replicas = 2, sentinels = 3, downAfterMs = 500 } = options;
  const { quorum = Math.floor(sentinels / 2) + 1 } = options;
  requireCount('replicas', replicas, 0);
  requireCount('sentinels', sentinels, 1);
  requireCount('quorum', quorum, 1, sentinels);
  requireCount('downAfterMs', downAfterMs, 1, MAX_DOWN_AFTER_MS);
  if (!/^[\w.-]+$/.test(name))
    throw invalidArgument(`name may hold only letters, digits, '_', '.' and '-': got ${name}`);
  return new SentinelDeployment({ ...options, name, replicas, sentinels, quorum, downAfterMs }).start();
}

type Plan = SentinelOptions & Required<Omit<SentinelOptions, 'config' | 'log'>>;

class SentinelDeployment extends Deployment implements TestSentinel {
  readonly name: string;
  sentinels: Node[] = [];
  readonly #plan: Plan;

  constructor(plan: Plan) {
    super(plan);
    this.name = plan.name;
    this.#plan = plan;
  }

  get addresses(): Address[] {
    return this.sentinels.map(addressOf);
  }

  get master(): Node {
    const named = this.reachable('sentinel').flatMap((sentinel) => this.#viewOf(sentinel).master ?? []);
    // While a failover ends, some sentinels still name the old master, and a client may already use the new one.
    const [working] = this.reachable('master');
    const master = named.find((node) => node.isReachable && node.role === 'master') ?? working ?? named[0];
    if (!master) throw apiError('RESPITE_UNAVAILABLE', 'No sentinel is reachable');
    return master;
  }

  protected async form(): Promise<void> {
    const { name, replicas, sentinels, quorum, downAfterMs } = this.#plan;
    const config = dataConfig(this.#plan);
    const [{ host, port }] = await this.add(1, { config });
    await this.add(replicas, { config: { ...config, replicaof: `${host} ${port}` } });
    await this.waitOut(() => this.findUnsyncedReplica(), START_TIMEOUT_MS);
    const password = toByteString(String(config?.masterauth ?? ''));
    const sentinel = [
      `monitor ${name} ${host} ${port} ${quorum}`,
      `down-after-milliseconds ${name} ${downAfterMs}`,
      `failover-timeout ${name} ${FAILOVER_TIMEOUT_MS}`,
      `parallel-syncs ${name} ${Math.max(1, replicas)}`,
      ...(password ? [`auth-pass ${name} ${quote(password)}`] : []),
    ];
    const setUp = [['SENTINEL', 'DEBUG', ...Object.entries(QUICK_TIMINGS).flat()]];
    this.sentinels = await this.add(sentinels, { isSentinel: true, config: { sentinel }, setUp });
    await this.waitOut(() => this.#findUnacquainted(), START_TIMEOUT_MS);
  }

  /** A sentinel promotes only a replica that has reported to it. */
  async #findUnacquainted(): Promise<string | undefined> {
    for (const sentinel of this.sentinels) {
      const reports = (await sentinel.call('SENTINEL', 'REPLICAS', this.name)) as string[][];
      const ready = reports.filter((fields) => /,flags,slave,.*,master-link-status,ok,/.test(fields.join()));
      if (ready.length < this.#plan.replicas) return `the sentinel on port ${sentinel.port} has not heard all replicas`;
    }
    return undefined;
  }

  protected findUnrest(): string | undefined {
    const masters = this.reachable('master');
    if (masters.length !== 1) return `${masters.length} reachable nodes act as master`;
    for (const sentinel of this.reachable('sentinel')) {
      const { master, isUp, knowsAll } = this.#viewOf(sentinel);
      if (master !== masters[0] || !isUp) return `the sentinel on port ${sentinel.port} names no working master`;
      if (!knowsAll) return `the sentinel on port ${sentinel.port} has not found all nodes`;
    }
    return this.findUnsyncedReplica();
  }

  #viewOf(sentinel: Node): { master: Node | undefined; isUp: boolean; knowsAll: boolean } {
    const [, status, port, replicas, sentinels] =
      /status=(\w+),address=.*:(\d+),slaves=(\d+),sentinels=(\d+)/.exec(sentinel.info('sentinel')) ?? [];
    const knowsAll = Number(replicas) >= this.#plan.replicas && Number(sentinels) >= this.#plan.sentinels;
    return { master: this.nodeOn(Number(port)), isUp: status === 'ok', knowsAll };
  }
}
