import type { Words } from './family.ts';
import { encode, Link } from './link.ts';
import { group, parseFrame, type Shape } from './shape.ts';

const END_MARK = 'end of frames';

export interface ClientOptions {
  resp3: boolean;
  /** Whether the reference is Redis 7.4. */
  modern: boolean;
}

/** The connections to one of the servers, until the next restart. */
export class Client {
  readonly modern: boolean;
  readonly #port: number;
  readonly #resp3: boolean;
  readonly #links = new Map<string, Link>();

  constructor(port: number, { resp3, modern }: ClientOptions) {
    this.#port = port;
    this.#resp3 = resp3;
    this.modern = modern;
  }

  /** Sends a command on the main connection. */
  async send(...words: Words): Promise<Shape> {
    return parseFrame((await this.pipeline([words]))[0]);
  }

  /** Sends commands at once on the main connection, and returns a frame for each. */
  async pipeline(commands: readonly Words[], encoded = encode(commands)): Promise<string[]> {
    const link = await this.#named('main');
    link.write(encoded);
    return link.read(commands.length);
  }

  /** Sends commands on another lasting connection, and returns every frame that has come to it since it was last asked. */
  async collect(name: string, ...commands: Words[]): Promise<string[]> {
    const link = await this.#named(name);
    link.write(encode([...commands, ['PING', END_MARK]]));
    return link.readUpTo(`${END_MARK}\r\n`);
  }

  async listen(name: string, ...commands: Words[]): Promise<Shape> {
    return group((await this.collect(name, ...commands)).map(parseFrame));
  }

  /** Sends commands and QUIT on a new connection, and returns every frame up to its end. */
  async visit(...commands: Words[]): Promise<Shape> {
    const link = await this.#open();
    link.write(encode([...commands, ['QUIT']]));
    return group((await link.readToEnd()).map(parseFrame));
  }

  /** The keys of the selected database that hold this type, in order. */
  async keysOfType(type: string, pattern = '*'): Promise<string[]> {
    const { items } = await this.send('SCAN', '0', 'MATCH', pattern, 'COUNT', '1000000', 'TYPE', type);
    return items[1].items.map(({ text }) => text).sort();
  }

  close(): void {
    for (const link of this.#links.values()) link.close();
  }

  async #named(name: string): Promise<Link> {
    const link = this.#links.get(name) ?? (await this.#open());
    this.#links.set(name, link);
    return link;
  }

  async #open(): Promise<Link> {
    const link = await Link.open(this.#port);
    if (!this.#resp3) return link;
    link.write(encode([['HELLO', '3']]));
    await link.read(1);
    return link;
  }
}
