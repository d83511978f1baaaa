import { monotonicMs, realNowMs, runAfter } from '#runtime/timers';
import type { RespValue } from '../../protocol/reply-parser.ts';
import { type Part, wholeCluster } from '../analysis/inspection.ts';
import type { KeySource } from '../analysis/key-source.ts';
import { walkKeys } from '../analysis/key-walk.ts';
import { buildReport, type Report } from '../analysis/report.ts';
import { accepted, ask } from '../ask.ts';
import {
  type Backend,
  type FeedBatch,
  type FeedRequest,
  type InspectProgress,
  type InspectRequest,
  type RunRequest,
  type Survey,
  startsFeed,
  type Words,
} from './backend.ts';
import { type Connection, type Dial, sendWords, unlessAborted, within } from './connection.ts';
import { ConnectionPool } from './connection-pool.ts';
import { ReadOnlyRule } from './read-only.ts';
import { Surveyor } from './surveyor.ts';

export interface DirectOptions {
  readonly name: string;
  /** The addresses to start from. The first is the server that the user asked for. */
  readonly seeds: readonly string[];
  readonly dial: Dial;
  readonly db?: number;
  readonly isReadOnly?: boolean;
  /** Reaches a cluster's nodes by the names that they announce, as TLS needs. */
  readonly prefersHostnames?: boolean;
}

const MAX_SESSIONS = 64;
const REPLY_LIMIT_MS = 30_000;
const BATCH_MS = 100;
const MAX_BATCH_ITEMS = 200;
/** After these, replies no longer pair up with commands. */
const UNPAIRED = /^([ps]?unsubscribe|p?sync|replconf|client reply|script debug)( |$)/i;

/** Works on connections of its own. It dials only the seeds, and the nodes that they name. */
export class DirectBackend implements Backend {
  readonly #options: DirectOptions;
  readonly #surveyor: Surveyor;
  readonly #shared = new ConnectionPool();
  readonly #sessions = new ConnectionPool(MAX_SESSIONS);
  /** For each connection, since the next may be to another version of the server. */
  readonly #rules = new WeakMap<Connection, ReadOnlyRule>();

  constructor(options: DirectOptions) {
    this.#options = options;
    this.#surveyor = new Surveyor(options.seeds, options.dial, options.prefersHostnames ?? false);
  }

  async survey(): Promise<Survey> {
    const { name, db = 0, isReadOnly = false } = this.#options;
    return { name, db, isReadOnly, ...(await this.#surveyor.survey()) };
  }

  async run({ node, db, commands, session, mustResume }: RunRequest, signal?: AbortSignal): Promise<RespValue[]> {
    const refusals = await this.#refusalsOf(node, commands);
    const name = `${node} ${db} ${session}`;
    if (mustResume && !this.#sessions.isOpen(name))
      throw new Error('The connection was lost, and its transaction with it; the command was not sent');
    const connection = await (session
      ? this.#sessions.get(name, () => this.#open(node, db))
      : this.#sharedWith(node, db));
    const send = (): Promise<RespValue[]> =>
      Promise.all(
        commands.map(
          async (words, at) => refusals[at] ?? withoutPushes(connection, await sendWords(connection, words)),
        ),
      );
    return session ? unlessAborted(signal, connection, send) : within(REPLY_LIMIT_MS, connection, send());
  }

  async feed(
    { nodes, command }: FeedRequest,
    listener: (batch: FeedBatch) => void,
    signal: AbortSignal,
  ): Promise<void> {
    if (!startsFeed(command)) throw new Error('A feed starts with MONITOR or SUBSCRIBE');
    let batch: { items: FeedBatch['items'][number][]; skipped: number } | undefined;
    const flush = (): void => {
      if (batch && !signal.aborted) listener(batch);
      batch = undefined;
    };
    // One node's failure ends the others' connections too.
    const ended = new AbortController();
    const either = AbortSignal.any([signal, ended.signal]);
    const follow = async (node: string, connection: Connection): Promise<void> => {
      for (let reply = accepted(command[0], await sendWords(connection, command)); ; reply = await connection.read()) {
        if (!batch) runAfter(BATCH_MS, flush);
        batch ??= { items: [], skipped: 0 };
        if (batch.items.length < MAX_BATCH_ITEMS) batch.items.push({ node, reply });
        else batch.skipped++;
      }
    };
    await Promise.all(nodes.map((node) => this.#visit(node, either, (connection) => follow(node, connection)))).finally(
      () => {
        flush();
        ended.abort();
      },
    );
  }

  inspect(
    { nodes, options }: InspectRequest,
    listener: (progress: InspectProgress) => void,
    signal: AbortSignal,
  ): Promise<Report> {
    const { name } = this.#options;
    const parts = nodes.map((node): Required<Part> => ({ node, source: this.#keysOf(node, signal) }));
    const inspection =
      parts.length === 1 ? { name, parts: [{ source: parts[0].source }], notes: [] } : wholeCluster(name, parts);
    let toldAtMs = 0;
    return buildReport(inspection, options, (share, keys) => {
      if (monotonicMs() - toldAtMs < BATCH_MS) return;
      toldAtMs = monotonicMs();
      listener({ share, keys });
    });
  }

  close(): void {
    this.#surveyor.close();
    this.#shared.close();
    this.#sessions.close();
  }

  #keysOf(node: string, signal: AbortSignal): KeySource {
    return {
      name: node,
      memory: 'measured',
      read: (listener) =>
        this.#visit(node, signal, (connection) => {
          listener.takenAt(realNowMs());
          return walkKeys(connection, listener, { nowMs: realNowMs });
        }),
    };
  }

  /** For each command, the error that stands in for its reply if it must not be sent. */
  async #refusalsOf(node: string, commands: readonly Words[]): Promise<(RespValue | undefined)[]> {
    const connection = this.#options.isReadOnly ? await this.#sharedWith(node, 0) : undefined;
    const refusalOf = async (words: Words): Promise<RespValue | undefined> => {
      if (words.length === 0 || startsFeed(words) || UNPAIRED.test(words.slice(0, 2).join(' ')))
        return { type: 'error', value: 'ERR This command does not answer with one reply, so it cannot be run here' };
      if (connection && !(await within(REPLY_LIMIT_MS, connection, this.#ruleOf(connection).allows(words))))
        return {
          type: 'error',
          value: 'READONLY This interface was started read-only, and sends only commands that are known to read',
        };
      return undefined;
    };
    return Promise.all(commands.map(refusalOf));
  }

  #ruleOf(connection: Connection): ReadOnlyRule {
    const rule = this.#rules.get(connection) ?? new ReadOnlyRule(connection);
    this.#rules.set(connection, rule);
    return rule;
  }

  #sharedWith(node: string, db: number): Promise<Connection> {
    return this.#shared.get(`${node} ${db}`, async () => {
      const connection = await this.#open(node, db);
      // Looking at a key is not a use of it, which matters to eviction. Redis before 7.2 refuses this.
      await within(REPLY_LIMIT_MS, connection, connection.send(['CLIENT', 'NO-TOUCH', 'ON']));
      return connection;
    });
  }

  async #visit(node: string, signal: AbortSignal, work: (connection: Connection) => Promise<void>): Promise<void> {
    const connection = await this.#open(node, 0);
    await unlessAborted(signal, connection, () => work(connection)).finally(() => connection.close());
  }

  async #open(node: string, db: number): Promise<Connection> {
    if (!this.#surveyor.knows(node)) throw new Error(`${node} is not a node of ${this.#options.name}`);
    const connection = await this.#options.dial(node);
    try {
      if (db !== 0) await within(REPLY_LIMIT_MS, connection, ask(connection, 'SELECT', db));
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }
}

/** A session that has turned on RESP3 and tracking gets pushes between its replies. */
async function withoutPushes(connection: Connection, first: RespValue): Promise<RespValue> {
  let reply = first;
  while (reply.type === 'push') reply = await connection.read();
  return reply;
}
