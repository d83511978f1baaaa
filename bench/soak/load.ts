import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RedisConnection } from '../../src/platform/redis-connection.ts';
import { encodeCommand } from '../../src/protocol/encode-command.ts';
import { Random } from '../../src/structures/random.ts';
import { readInfo } from '../../test/support/replies.ts';
import type { ServerProcess } from '../../test/support/server-process.ts';
import { type Command, Traffic } from './traffic.ts';

const TICK_MS = 50;
const LASTING_CLIENTS = 4;
const VISIT_MS = 2000;
const LINK_LIFE_MS = 75_000;
/** Every so many broken links, the replica cannot continue and needs a full sync. */
const BREAKS_PER_FULL_SYNC = 4;
/** A server that has fallen behind is given no more than this many ticks' commands at once. */
const MAX_TICKS_OWED = 10;

/** Clients of every kind, at a fixed rate. An error reply to a lasting one ends the load. */
export class Load {
  commandCount = 0;
  readonly #master: ServerProcess;
  readonly #commandsPerSecond: number;
  readonly #traffic = new Traffic(new Random(1));
  #endMs = 0;

  constructor(master: ServerProcess, commandsPerSecond: number) {
    this.#master = master;
    this.#commandsPerSecond = commandsPerSecond;
  }

  async run(durationMs: number): Promise<void> {
    this.#endMs = performance.now() + durationMs;
    await Promise.all([this.#send(), this.#takeJobs(), this.#takeJobs(), this.#visit(), this.#breakLinks()]);
  }

  private get goesOn(): boolean {
    return performance.now() < this.#endMs;
  }

  async #send(): Promise<void> {
    const clients = await Promise.all(Array.from({ length: LASTING_CLIENTS }, () => this.#master.connect()));
    for (let tick = 0, lastMs = performance.now(); this.goesOn; tick++) {
      await sleep(TICK_MS);
      const owedMs = Math.min(performance.now() - lastMs, MAX_TICKS_OWED * TICK_MS);
      lastMs = performance.now();
      const commands: Command[] = [];
      while (commands.length < (this.#commandsPerSecond * owedMs) / 1000) commands.push(...this.#traffic.next());
      await Promise.all(commands.map((command) => this.#call(clients[tick % clients.length], command)));
    }
  }

  async #takeJobs(): Promise<void> {
    const client = await this.#master.connect();
    while (this.goesOn) await this.#call(client, ['BRPOP', this.#traffic.name('nothing'), 'jobs', 1]);
  }

  /** A client comes in every tick, if the last has been greeted, and later either closes its connection or resets it. */
  async #visit(): Promise<void> {
    for (let count = 0; this.goesOn; count++) {
      const socket = connect(this.#master.port, '127.0.0.1').resume();
      socket.on('error', () => socket.destroy());
      socket.write(Buffer.concat(this.#traffic.visit().map(encodeCommand)));
      await Promise.all([once(socket, 'data'), sleep(TICK_MS)]);
      setTimeout(() => (count % 3 === 0 ? socket.resetAndDestroy() : socket.end()), VISIT_MS);
    }
    await sleep(VISIT_MS);
  }

  async #breakLinks(): Promise<void> {
    const client = await this.#master.connect();
    for (let count = 1; performance.now() + LINK_LIFE_MS < this.#endMs; count++) {
      await sleep(LINK_LIFE_MS);
      if (!(await readInfo(client, 'replication')).slave0?.includes('state=online')) continue;
      if (count % BREAKS_PER_FULL_SYNC === 0) await client.call('DEBUG', 'CHANGE-REPL-ID');
      await client.call('CLIENT', 'KILL', 'TYPE', 'replica');
    }
  }

  #call(client: RedisConnection, command: Command): Promise<unknown> {
    this.commandCount++;
    return client.call(...command);
  }
}
