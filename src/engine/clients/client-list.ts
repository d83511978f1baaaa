import type { Client } from './client.ts';
import type { Connection } from './connection.ts';

/** The fields of CLIENT LIST that only a feature knows. */
export interface FeatureFields {
  sub: number;
  psub: number;
  ssub: number;
  watch: number;
  user: string;
  redir: number;
}

/** In Redis's order. */
const FLAGS = [...'OSMPxbtRBdcuAUreT'];

/** How CLIENT LIST and the logs describe a client. Each feature adds the fields and flags that it knows. */
export class ClientList {
  /** Whether there is such a user, for CLIENT KILL. Whoever supplies the `user` field replaces this. */
  hasUser = (name: string): boolean => name === 'default';
  readonly #fieldSources: ((client: Client) => Partial<FeatureFields>)[] = [];
  readonly #flagSources: ((client: Client) => string)[] = [coreFlags];

  addFields(source: (client: Client) => Partial<FeatureFields>): void {
    this.#fieldSources.push(source);
  }

  /** The source returns the letters that apply, in any order. */
  addFlags(source: (client: Client) => string): void {
    this.#flagSources.push(source);
  }

  fieldsOf(client: Client): FeatureFields {
    const fields = { sub: 0, psub: 0, ssub: 0, watch: 0, user: 'default', redir: -1 };
    for (const source of this.#fieldSources) Object.assign(fields, source(client));
    return fields;
  }

  /** One line of CLIENT LIST, without its line break. */
  describe(connection: Connection, nowMs: number): string {
    const { client, transport } = connection;
    const { query } = connection.requests;
    const { sub, psub, ssub, watch, user, redir } = this.fieldsOf(client);
    const runningBytes = client.isRunning ? client.call.args.byteLength : 0;
    const sharedBytes = connection.peer?.pendingBytes ?? 0;
    const fields = {
      id: client.id,
      addr: transport.remoteAddress,
      laddr: transport.localAddress,
      fd: transport.fd,
      name: client.name,
      age: secondsBetween(client.createdAtMs, nowMs),
      idle: client.isRunning ? 0 : secondsBetween(connection.lastActiveMs, nowMs),
      flags: this.flagsOf(client),
      db: client.db.index,
      sub,
      psub,
      ssub,
      multi: client.transaction?.length ?? -1,
      watch,
      // A running request still lies in the input, up to the line break after its last argument.
      qbuf: Math.max(query?.waitingBytes ?? 0, runningBytes > 0 ? runningBytes + 2 : 0),
      'qbuf-free': query ? query.bytes.capacity - query.bytes.length : 0,
      'argv-mem': runningBytes,
      'multi-mem': client.transaction?.heldBytes ?? 0,
      rbs: client.reply.buffer.capacity,
      rbp: connection.peakReplyBytes,
      obl: client.reply.buffer.length,
      oll: transport.unsentBytes + sharedBytes > 0 ? 1 : 0,
      omem: transport.unsentBytes + sharedBytes,
      'tot-mem': connection.claimedBytes + sharedBytes,
      events: transport.unsentBytes > 0 ? 'rw' : 'r',
      // What the client sent, rather than the queued command that EXEC has reached.
      cmd: client.transaction && client.isRunning ? 'exec' : (client.command?.name ?? 'NULL'),
      user,
      redir,
      resp: client.reply.protocol,
      'lib-name': client.labels.get('lib-name'),
      'lib-ver': client.labels.get('lib-ver'),
      'io-thread': transport.ioThread ?? 0,
      'tot-net-in': connection.inputBytes,
      'tot-net-out': connection.outputBytes,
      'tot-cmds': client.commandCount,
      'read-events': connection.readCount,
    };
    return Object.entries(fields)
      .map(([name, value]) => `${name}=${value}`)
      .join(' ');
  }

  flagsOf(client: Client): string {
    const letters = this.#flagSources.map((source) => source(client)).join('');
    return FLAGS.filter((flag) => letters.includes(flag)).join('') || 'N';
  }
}

export function secondsBetween(earlierMs: number, laterMs: number): number {
  return Math.max(0, Math.floor((laterMs - earlierMs) / 1000));
}

function coreFlags(client: Client): string {
  const flags = {
    O: client.isMonitor,
    S: client.kind === 'replica',
    M: client.kind === 'master',
    P: client.subscriptionCount > 0,
    x: client.transaction !== undefined,
    b: client.wait !== undefined,
    c: client.connection?.state === 'ending',
    U: client.connection?.transport.kind === 'unix',
    e: client.isNoEvict,
    T: client.isNoTouch,
  };
  return Object.entries(flags)
    .map(([flag, applies]) => (applies ? flag : ''))
    .join('');
}
