import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/**
 * - `pass`: the command goes through.
 * - `repeat`: it runs twice, and the client gets the second reply.
 * - `lose reply`: it runs, and the connection breaks in place of the reply.
 * - `delay`: the connection breaks, and the command runs only if the test replays it.
 */
export type Fate = 'pass' | 'repeat' | 'lose reply' | 'delay';

const host = '127.0.0.1';

/** Stands between clients and a server on loopback, and decides the fate of each script. Other commands pass. */
export class FaultyProxy {
  /** Is given the script's keys and arguments. */
  fateOf: (words: string[]) => Fate = () => 'pass';
  /** Every script that a client has sent, as bytes in latin1. */
  readonly scripts: string[] = [];
  /** While it is set, connections break at once. */
  isDown = false;
  readonly #serverPort: number;
  readonly #knownShas = new Set<string>();
  readonly #sockets = new Set<Socket>();
  readonly #listener = createServer({ noDelay: true }, (client) => this.#serve(client).catch(() => client.destroy()));

  private constructor(serverPort: number) {
    this.#serverPort = serverPort;
  }

  static async start(serverPort: number): Promise<FaultyProxy> {
    const proxy = new FaultyProxy(serverPort);
    await once(proxy.#listener.listen(0, host), 'listening');
    return proxy;
  }

  get port(): number {
    return (this.#listener.address() as AddressInfo).port;
  }

  /** Gives this fate to the next script that matches, and resolves when it comes. */
  strike(fate: Fate, matches: (words: string[]) => boolean = () => true): Promise<void> {
    return new Promise((resolve) => {
      this.fateOf = (words) => {
        if (!matches(words)) return 'pass';
        this.fateOf = () => 'pass';
        resolve();
        return fate;
      };
    });
  }

  /** Runs scripts now, as if a broken connection had delivered them at last. */
  async replay(scripts: readonly string[]): Promise<void> {
    for (const script of [...scripts]) await this.#runApart(script);
  }

  breakConnections(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  close(): void {
    this.#listener.close();
    this.breakConnections();
  }

  async #serve(client: Socket): Promise<void> {
    const server = connect({ host, port: this.#serverPort, noDelay: true });
    for (const [socket, other] of [
      [client, server],
      [server, client],
    ]) {
      this.#sockets.add(socket);
      socket.on('error', () => {}).on('close', () => this.#sockets.delete(socket) && other.destroy());
    }
    server.pipe(client);
    if (this.isDown) client.destroy();
    for await (const { bytes, words } of commandsOf(client)) {
      const isScript = /^eval/i.test(words[0]);
      if (isScript) this.scripts.push(bytes);
      // A script that the server lacks does nothing, so the fault is kept for the EVAL that follows.
      const fate = isScript && (await this.#canRun(words)) ? this.fateOf(words.slice(3)) : 'pass';
      if (fate === 'repeat' || fate === 'lose reply') await this.#runApart(bytes);
      if (fate === 'delay' || fate === 'lose reply') return void client.destroy();
      server.write(bytes, 'latin1');
    }
  }

  async #canRun([name, sha]: string[]): Promise<boolean> {
    if (name.toLowerCase() === 'eval' || this.#knownShas.has(sha)) return true;
    if ((await this.#runApart(`SCRIPT EXISTS ${sha}\r\n`)).includes(':1')) this.#knownShas.add(sha);
    return this.#knownShas.has(sha);
  }

  /** Resolves to the start of the reply. */
  async #runApart(bytes: string): Promise<string> {
    const socket = connect({ host, port: this.#serverPort });
    socket.write(bytes, 'latin1');
    const [reply] = await once(socket, 'data').finally(() => socket.destroy());
    return String(reply);
  }
}

async function* commandsOf(client: Socket): AsyncGenerator<{ bytes: string; words: string[] }> {
  let unread = '';
  for await (const chunk of client.setEncoding('latin1')) {
    unread += chunk;
    for (let command = firstCommand(unread); command; command = firstCommand(unread)) {
      unread = unread.slice(command.bytes.length);
      yield command;
    }
  }
}

function firstCommand(text: string): { bytes: string; words: string[] } | undefined {
  const header = /[*$](\d+)\r\n/y;
  const count = Number(header.exec(text)?.[1] ?? Infinity);
  const words: string[] = [];
  while (words.length < count) {
    const length = Number(header.exec(text)?.[1] ?? Infinity);
    const start = header.lastIndex;
    if (start + length + 2 > text.length) return undefined;
    words.push(text.slice(start, start + length));
    header.lastIndex = start + length + 2;
  }
  return { bytes: text.slice(0, header.lastIndex), words };
}
