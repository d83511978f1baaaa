import type { Engine, Feature } from '../../src/engine/engine.ts';
import type { Log, Services, TextFiles } from '../../src/engine/host.ts';
import { digestDatabases } from '../../src/keyspace/digest.ts';
import { Signal } from '../../src/keyspace/signal.ts';
import type { Disk } from '../../src/persistence/disk.ts';
import { Args } from '../../src/protocol/args.ts';
import type { CommandPart } from '../../src/protocol/encode-command.ts';
import { createFeatures } from '../../src/server/features.ts';
import type { Plain } from '../support/replies.ts';
import { type Crash, SimulatedDisk } from '../support/simulated-disk.ts';
import { SimulatedClient } from './client.ts';
import type { Network } from './network.ts';
import { CONFIG_FILE, SimulatedProcess } from './process.ts';

export interface MachineOptions {
  /** The lines of its config file. */
  readonly config?: readonly string[];
  /** What its server is made of, if not the usual features. Called at every start. */
  createFeatures?(services: Services, disk: Disk): Feature[];
}

/** A host that runs one server. Only its files outlive a crash. */
export class Machine {
  readonly name: string;
  readonly host: string;
  /** Its config files, which are always replaced durably. */
  readonly files = new Map<string, string>();
  /** Its data files, in the root directory. */
  disk = new SimulatedDisk();
  /** The server has started, the first time or again. */
  readonly started = new Signal<Engine>();
  /** A line of the server's log. */
  readonly logged = new Signal<string>();
  readonly #network: Network;
  readonly #createFeatures: (services: Services, disk: Disk) => Feature[];
  readonly #processes: SimulatedProcess[] = [];
  #client: SimulatedClient | undefined;

  constructor(name: string, host: string, network: Network, options: MachineOptions) {
    this.name = name;
    this.host = host;
    this.#network = network;
    this.#createFeatures = options.createFeatures ?? createFeatures;
    this.files.set(CONFIG_FILE, (options.config ?? []).map((line) => `${line}\n`).join(''));
  }

  /** The running server, or the last one. */
  get process(): SimulatedProcess {
    return this.#processes[this.#processes.length - 1];
  }

  get engine(): Engine {
    return this.process.engine;
  }

  get isUp(): boolean {
    return this.process?.isAlive === true;
  }

  /** What DEBUG DIGEST would say. */
  get digest(): string {
    return digestDatabases(this.engine.keyspace.databases).toHex();
  }

  /** Starts the server from its files, unless it runs. */
  start(): void {
    if (this.isUp) return;
    this.#client = undefined;
    const textFiles: TextFiles = {
      read: (path) => this.files.get(path) ?? '',
      replace: (path, contents) => void this.files.set(path, contents),
    };
    const log: Log = (_level, message) => this.logged.emit(message);
    this.#processes.push(
      new SimulatedProcess({
        host: this.host,
        network: this.#network,
        log,
        storage: { textFiles },
        createFeatures: (services) => this.#createFeatures(services, this.disk),
        onExit: () => this.crash(),
      }),
    );
    this.started.emit(this.engine);
  }

  /** Ends the server. The kind of crash decides what is left of the writes that it had not synced. */
  crash(kind: Crash = 'kill'): void {
    this.process.kill();
    this.disk = this.disk.after(kind);
  }

  /** Runs a command over a connection from the machine itself. An error reply or a lost connection gives an Error. */
  call(...command: CommandPart[]): Promise<Plain> {
    if (!this.#client?.isOpen) this.#client = this.connect(this.host);
    return this.#client.call(...command);
  }

  /** Runs a command at once, out of reach of any fault, and drops its reply. */
  runInside(...command: CommandPart[]): void {
    const client = this.engine.createClient('normal');
    client.isAuthenticated = true;
    this.engine.dispatcher.dispatch(client, Args.of(command.map(String)));
  }

  /** Opens a connection from any host. */
  connect(fromHost: string): SimulatedClient {
    const port = Number(this.engine.config.byName.get('port')?.value);
    return new SimulatedClient(this.#network, fromHost, { host: this.host, port, isTls: false });
  }

  /** Gives back the memory of all its runs. */
  dispose(): void {
    for (const process of this.#processes) process.engine.keyspace.gate.store.arena.releaseAll();
  }
}
