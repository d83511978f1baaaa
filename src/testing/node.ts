import { hostFiles } from '#host/files';
import { createHost } from '#host/host';
import { join } from '#runtime/paths';
import type { Bus } from '../cluster/bus/bus.ts';
import { Cluster } from '../cluster/feature.ts';
import { busPort } from '../cluster/settings.ts';
import { ConfigFileError } from '../engine/config/directive.ts';
import type { CommandPart } from '../protocol/encode-command.ts';
import { quote } from '../protocol/words.ts';
import { apiError, invalidArgument, withCode } from '../server/api-error.ts';
import { createConfig } from '../server/assemble.ts';
import { ConfigLoader } from '../server/config-loader.ts';
import type { EmbeddedServer, ServerFile, ServerOptions } from '../server/embedding/api.ts';
import { type Embedding, embed } from '../server/embedding/embed.ts';
import { listFiles } from '../server/embedding/file-list.ts';
import { configure, directivesOf } from '../server/embedding/options.ts';
import { createFeatures } from '../server/features.ts';
import type { ReplyValue } from '../server/reply-value.ts';
import { createSentinelFeatures } from '../server/sentinel-features.ts';
import type { TestNode } from './api.ts';
import type { Station, Switchboard } from './partitions.ts';
import type { Workspace } from './workspace.ts';

export interface NodePlan extends Pick<ServerOptions, 'config' | 'log'> {
  readonly isSentinel?: boolean;
  /** Commands for every start, for what a config file cannot say. */
  readonly setUp?: readonly CommandPart[][];
}

export class Node implements TestNode, Station {
  readonly host = '127.0.0.1';
  /** For clients, and for the cluster bus. */
  ports = [0, 0];
  side: symbol | undefined = undefined;
  /** In a cluster. */
  bus: Bus | undefined = undefined;
  readonly #plan: NodePlan;
  readonly #dir: string;
  readonly #workspace: Workspace;
  readonly #switchboard: Switchboard;
  #running: Embedding | undefined;
  #lastChange: Promise<unknown> = Promise.resolve();
  #isRetired = false;

  constructor(plan: NodePlan, dir: string, workspace: Workspace, switchboard: Switchboard) {
    this.#plan = plan;
    this.#dir = dir;
    this.#workspace = workspace;
    this.#switchboard = switchboard;
  }

  get port(): number {
    return this.ports[0];
  }

  get url(): string {
    return `redis://${this.host}:${this.port}`;
  }

  get role(): TestNode['role'] {
    if (this.#running?.server.loop.isClosed !== false) return 'down';
    if (this.#plan.isSentinel) return 'sentinel';
    return this.#running.server.engine.identity.isReplica() ? 'replica' : 'master';
  }

  get isReachable(): boolean {
    return this.role !== 'down' && this.side === undefined;
  }

  get server(): EmbeddedServer {
    if (!this.#running || this.role === 'down')
      throw apiError('RESPITE_CLOSED', `The node on port ${this.port} is down`);
    return this.#running.handle;
  }

  /** A section of INFO, which no fault or password keeps back. */
  info(section: string): string {
    return this.#running?.server.engine.info.render([section]) ?? '';
  }

  async call(...command: CommandPart[]): Promise<ReplyValue> {
    return this.server.call(...command);
  }

  async files(): Promise<ServerFile[]> {
    return listFiles(this.#dir);
  }

  crash(): Promise<void> {
    // It stops before this returns, and again in its turn if a restart is under way.
    void this.#running?.server.close();
    return this.#inTurn(async () => this.#running?.server.close());
  }

  restart(): Promise<void> {
    void this.crash();
    return this.#inTurn(() => this.#start()).catch((error) => {
      throw withCode(error instanceof ConfigFileError ? 'RESPITE_INVALID_CONFIG' : 'RESPITE_START_FAILED', error);
    });
  }

  retire(): Promise<void> {
    this.#isRetired = true;
    return this.crash();
  }

  partition(...companions: TestNode[]): void {
    const group = [this, ...companions] as Node[];
    if (!group.every((node) => this.#switchboard.stations.includes(node)))
      throw invalidArgument('partition takes nodes of the same topology');
    this.#switchboard.move(group, Symbol());
  }

  heal(): void {
    this.#switchboard.move([this], undefined);
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#lastChange.then(change);
    this.#lastChange = done.catch(() => {});
    return done;
  }

  async #start(): Promise<void> {
    if (this.#isRetired) throw apiError('RESPITE_CLOSED', 'The topology is closed');
    const { config: directives, isSentinel, log, setUp = [] } = this.#plan;
    const { createDisk, textFiles } = this.#workspace;
    const host = this.#switchboard.wire(this, { ...createHost(), textFiles });
    const features = isSentinel
      ? createSentinelFeatures({ ...host, halt: () => void this.crash() }, createDisk())
      : createFeatures(host, createDisk());
    const config = createConfig(features);
    // Sentinels rewrite the files of all nodes, which is how a role outlives a restart.
    config.file = join(this.#dir, 'node.conf');
    if (!this.#running) {
      const lines = directivesOf(config, directives).map(([name, ...words]) => [name, ...words.map(quote)].join(' '));
      hostFiles.makeDirectory(this.#dir);
      textFiles.replace(config.file, lines.join('\n'));
    }
    new ConfigLoader(config).loadFile(config.file);
    configure(config, { port: this.port, dir: this.#dir, config: { 'cluster-port': this.ports[1] } });
    const logWithPort = log && ((line: string): void => log(`${config.byName.get('port')?.value} ${line}`));
    this.#running = await embed({ config, features, host, isSentinel, hasFiles: true }, { log: logWithPort });
    this.ports = [this.#running.handle.port, config.of(busPort).value];
    this.bus = features.find((feature) => feature instanceof Cluster)?.member?.bus;
    for (const command of setUp) await this.call(...command);
  }
}
