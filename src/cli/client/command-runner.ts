import { setTimeout as sleep } from 'node:timers/promises';
import type { RedisConnection } from '../../platform/redis-connection.ts';
import type { RespValue } from '../../protocol/reply-parser.ts';
import { CommandHelp } from '../../remote/command-help.ts';
import { redirectionIn } from '../../remote/redirection.ts';
import type { TypedCommand } from '../../remote/typed-command.ts';
import { InProcessClient } from '../../server/embedding/in-process-client.ts';
import { pipesTo } from '../../server/embedding/pipe.ts';
import { startEmbedding } from '../../server/embedding/start-embedding.ts';
import type { ClientOptions } from './options.ts';
import type { Output } from './output.ts';
import type { Session } from './session.ts';

const SUBSCRIBES = /^[ps]?subscribe$/;
const UNSUBSCRIBES = /^[ps]?unsubscribe$/;
/** Nodes that disagree can pass a client back and forth. */
const MAX_REDIRECTIONS = 16;

/** Runs commands and prints what comes back. None is ever sent twice: a lost one may have run. */
export class CommandRunner {
  readonly #session: Session;
  readonly #output: Output;
  readonly #intervalMs: number;
  readonly #stopOnError: boolean;
  readonly #followsRedirections: boolean;
  #help: CommandHelp | undefined;
  #builtInHelp: CommandHelp | undefined;

  constructor(session: Session, output: Output, options: ClientOptions) {
    this.#session = session;
    this.#output = output;
    this.#intervalMs = options.intervalMs;
    this.#stopOnError = options.stopOnError;
    this.#followsRedirections = options.followsRedirections;
  }

  /** Rejects if the connection fails, if `signal` interrupts it, or under `stopOnError` at an error reply. */
  async run({ words, repeat }: TypedCommand, signal?: AbortSignal): Promise<void> {
    if (/^(help|\?)$/i.test(words[0])) return this.#output.write((await this.help()).explain(words.slice(1)));
    for (let round = 0; round < repeat; round++) {
      if (round > 0 && this.#intervalMs > 0) await sleep(this.#intervalMs, undefined, { signal });
      const connection = await this.#session.connect();
      signal?.throwIfAborted();
      await this.#exchange(connection, words);
    }
  }

  /** From the server, or from respite's own commands while the server is down or will not say. */
  async help(): Promise<CommandHelp> {
    try {
      this.#help ??= await CommandHelp.from((commands) => this.#session.askAside(...commands));
      return this.#help;
    } catch {
      this.#builtInHelp ??= await CommandHelp.from(askOwnServer);
      return this.#builtInHelp;
    }
  }

  async #exchange(connection: RedisConnection, words: readonly string[], redirections = 0): Promise<void> {
    const name = words[0].toLowerCase();
    connection.write(words.map((word) => Buffer.from(word, 'latin1')));
    // A server that shuts down answers by closing the connection.
    const reply = await this.#readReply(connection, name).catch((error) => {
      if (name !== 'shutdown') throw error;
    });
    if (!reply) return;
    // On another connection the command would run outside its transaction.
    const mayFollow = this.#followsRedirections && redirections < MAX_REDIRECTIONS && !this.#session.isInTransaction;
    const redirection = mayFollow && redirectionIn(reply);
    if (redirection) {
      const { slot, host, port } = redirection;
      if (process.stdout.isTTY)
        await this.#output.write(`-> Redirected to slot [${slot}] located at ${host}:${port}\n`);
      return this.#exchange(await this.#session.follow(redirection), words, redirections + 1);
    }
    if (reply.type === 'error' && this.#stopOnError) throw new Error(Buffer.from(reply.value, 'latin1').toString());
    const accepted = reply.type !== 'error' && reply.value !== 'QUEUED';
    const listens = accepted && (name === 'monitor' || SUBSCRIBES.test(name));
    if (listens && process.stdout.isTTY) await this.#output.write('Reading messages... (press Ctrl-C to quit)\n');
    await this.#output.reply(reply, words);
    await this.#session.observe(words, reply);
    // Leaving channels is confirmed once for each.
    const confirmations = accepted && UNSUBSCRIBES.test(name) ? words.length - 1 : 1;
    for (let count = 1; listens || count < confirmations; count++) await this.#output.reply(await connection.read());
  }

  /** Pushes that come before the reply are shown to people, and kept out of the way of programs. */
  async #readReply(connection: RedisConnection, name: string): Promise<RespValue> {
    for (;;) {
      const reply = await connection.read();
      if (reply.type !== 'push' || String(reply.value[0]?.value) === name) return reply;
      if (process.stdout.isTTY) await this.#output.reply(reply);
    }
  }
}

async function askOwnServer(commands: string[][]): Promise<RespValue[]> {
  const { server } = await startEmbedding({ listen: false });
  const client = new InProcessClient(pipesTo(server));
  return Promise.all(commands.map((command) => client.send(command))).finally(() => server.close());
}
