import type { ServerProcess } from '../support/server-process.ts';
import { hideLegacyWording } from './allowances.ts';
import { Client } from './client.ts';
import { generatorFor } from './families/index.ts';
import type { Words } from './family.ts';
import type { Scenario } from './sequence.ts';
import { group, leaves, note, type Shape } from './shape.ts';

/** Each setting with Redis's default, and with a value that a few elements exceed. */
const THRESHOLDS = [
  ['hash-max-listpack-entries', '128', '4'],
  ['hash-max-listpack-value', '64', '16'],
  ['list-max-listpack-size', '-2', '3'],
  ['set-max-intset-entries', '512', '4'],
  ['set-max-listpack-entries', '128', '6'],
  ['zset-max-listpack-entries', '128', '4'],
  ['stream-node-max-entries', '100', '3'],
  ['hll-sparse-max-bytes', '3000', '60'],
];

/** Runs commands on one server, and gives their replies in the form that is compared. */
export class Player {
  readonly client: Client;
  readonly #scenario: Scenario;
  /** The commands waiting for EXEC, whose views apply to the parts of its reply. */
  #queued: Words[] | undefined;

  constructor(server: ServerProcess, scenario: Scenario, modern: boolean) {
    this.client = new Client(server, { resp3: scenario.resp3, modern });
    this.#scenario = scenario;
  }

  /** Undoes any earlier run. Refusals pass, since Redis 7.0 lacks some of these settings. */
  async prepare(): Promise<void> {
    const { smallThresholds, events } = this.#scenario;
    const settings = [
      ...THRESHOLDS.map(([name, usual, small]) => [name, smallThresholds ? small : usual]),
      ['notify-keyspace-events', events ? 'EA' : ''],
      ['slowlog-log-slower-than', '-1'],
      // Redis notices that a blocked client has timed out only this many times a second.
      ['hz', '500'],
    ];
    for (const setting of settings) await this.client.send('CONFIG', 'SET', ...setting);
    for (const command of ['FLUSHALL', 'SLOWLOG RESET', 'ACL DELUSER tester', 'DEBUG SET-ACTIVE-EXPIRE 0'])
      await this.client.send(...command.split(' '));
    if (events) await this.client.listen('events', ['PSUBSCRIBE', '__keyevent@*']);
  }

  async play(words: Words): Promise<Shape> {
    const replies: Shape[] = [];
    for (const command of generatorFor(words)?.expand?.(words, this.client.modern) ?? [words])
      replies.push(await this.#run(command));
    const reply = replies.length === 1 ? replies[0] : group(replies);
    const shown = this.client.modern ? reply : leaves(hideLegacyWording)(reply);
    if (!this.#scenario.events) return shown;
    const events = (await this.client.listen('events')).items.map(({ items }) =>
      note(`${items[2].text} ${items[3].text}`, 'event'),
    );
    return events.length === 0 ? shown : group([shown, ...events]);
  }

  async #run(words: Words): Promise<Shape> {
    const probe = generatorFor(words)?.probe;
    if (probe) return this.#queued ? note('skipped') : this.#view(await probe(this.client, words), words);
    const reply = await this.client.send(...words);
    const name = words[0].toUpperCase();
    const queued = this.#queued;
    if (queued && reply.type === 'status' && reply.text === 'QUEUED') {
      queued.push(words);
      return reply;
    }
    if (name === 'MULTI' && reply.type === 'status') this.#queued = [];
    if (name === 'EXEC' || (name === 'DISCARD' && reply.type === 'status')) this.#queued = undefined;
    if (name !== 'EXEC' || !queued) return this.#view(reply, words);
    return { ...reply, items: reply.items.map((item, at) => this.#view(item, queued[at] ?? words)) };
  }

  #view(reply: Shape, words: Words): Shape {
    if (reply.type === 'error') return reply;
    const { view, legacyView } = generatorFor(words) ?? {};
    const common = legacyView && !this.client.modern ? legacyView(reply) : reply;
    return view ? view(common, words) : common;
  }
}
