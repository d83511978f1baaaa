import { port, tlsPort, tlsReplication } from '../../engine/config/peer-settings.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Dialer, Link } from '../../engine/host.ts';
import { Block } from '../../protocol/block.ts';
import { encodeLatin1 } from '../../protocol/bytes.ts';
import { encodeCommand } from '../../protocol/encode-command.ts';
import type { SyncCounters } from '../counters.ts';
import type { History } from '../history.ts';
import type { Replicas } from '../master/replicas.ts';
import { type Address, masterauth, masteruser, replicaAnnounceIp, replicaAnnouncePort } from '../settings.ts';
import { type Agreement, type HandshakeParts, handshake, LineFeed, SyncError } from './handshake.ts';
import { MasterStream, type MasterStreamParts } from './master-stream.ts';
import { Transfer, type TransferParts } from './transfer.ts';

export type LinkState = 'connecting' | 'handshake' | 'sync' | 'connected';

export interface MasterLinkParts extends TransferParts, MasterStreamParts, Pick<Engine, 'connections' | 'keyspace'> {
  readonly dialer: Dialer;
  readonly history: History;
  readonly replicas: Replicas;
  readonly counters: SyncCounters;
}

export interface LinkOwner extends Pick<HandshakeParts, 'isFailover' | 'answered'> {
  canResume(): boolean;
  /** The stream has begun, at a point from which a later link can resume or not. */
  connected(canResume: boolean): void;
  /** A link that was working is tried again at once, and one that was refused after a pause. */
  ended(retriesAtOnce: boolean): void;
}

const TIMEOUT_MESSAGES: Record<LinkState, string> = {
  connecting: 'Timeout connecting to the MASTER...',
  handshake: 'Timeout connecting to the MASTER...',
  sync: "Timeout receiving bulk data from MASTER... If the problem persists try to set the 'repl-timeout' parameter to a larger value.",
  connected: 'MASTER timeout: no data nor PING received...',
};

/** One connection to the master: the handshake, a snapshot if one is needed, and then the stream. */
export class MasterLink {
  state: LinkState = 'connecting';
  lastHeardMs: number;
  transfer: Transfer | undefined = undefined;
  stream: MasterStream | undefined = undefined;
  readonly #parts: MasterLinkParts;
  readonly #owner: LinkOwner;
  readonly #socket: Link;
  #lines: LineFeed<Agreement> | undefined = undefined;
  #isClosed = false;
  #isPeerGone = false;
  /** A master that knows only SYNC expects no acknowledgements. */
  #sendsAcks = true;

  constructor(master: Address, parts: MasterLinkParts, owner: LinkOwner) {
    this.#parts = parts;
    this.#owner = owner;
    this.lastHeardMs = parts.timer.nowMs();
    this.#socket = parts.dialer.connect(
      { ...master, isTls: parts.config.of(tlsReplication).value },
      {
        connected: () => this.#greet(),
        data: (bytes) => this.#receive(bytes),
        closed: (cause) => this.#notePeerGone(cause),
      },
    );
  }

  /** Once a second. */
  supervise(timeoutMs: number): void {
    if (this.transfer?.isBehind) {
      // The master may have sent everything, and be waiting to hear from this replica.
      this.lastHeardMs = this.#parts.timer.nowMs();
      this.#socket.write(encodeLatin1('\n'), 1);
    }
    if (this.#parts.timer.nowMs() - this.lastHeardMs > timeoutMs) this.#fail(TIMEOUT_MESSAGES[this.state], true);
    // A replica that has diverged falls silent, so that it does not count for min-replicas-to-write.
    else if (this.#sendsAcks && this.#parts.history.divergence === undefined) this.stream?.acknowledge();
  }

  close(): void {
    this.#isClosed = true;
    this.transfer?.abandon();
    if (this.stream) this.stream.connection.close();
    else this.#socket.destroy();
  }

  #fail(message: string, retriesAtOnce: boolean): void {
    if (this.#isClosed) return;
    this.#parts.log('warning', message);
    this.#owner.ended(retriesAtOnce);
  }

  #notePeerGone(cause: string): void {
    this.#isPeerGone = true;
    if (this.stream) this.stream.connection.peerGone();
    else if (this.transfer) this.transfer.cutOff(cause);
    else if (this.state === 'sync') this.#fail(`I/O error reading bulk count from MASTER: ${cause}`, false);
    else this.#fail(`Error condition on socket for SYNC: ${cause}`, false);
  }

  #greet(): void {
    const { config, history, log, timer } = this.#parts;
    const ownPort = config.of(config.of(tlsReplication).value && config.of(tlsPort).value ? tlsPort : port).value;
    log('notice', 'MASTER <-> REPLICA sync started');
    this.state = 'handshake';
    this.lastHeardMs = timer.nowMs();
    this.#lines = new LineFeed(
      handshake({
        log,
        user: config.of(masteruser).value,
        password: config.of(masterauth).value,
        announcedIp: config.of(replicaAnnounceIp).value,
        announcedPort: config.of(replicaAnnouncePort).value || ownPort,
        isFailover: this.#owner.isFailover,
        answered: this.#owner.answered,
        position: () => (this.#owner.canResume() ? history.position : undefined),
        awaitSnapshot: () => {
          this.state = 'sync';
        },
        send: (...words) => {
          const request = encodeCommand(words.map((word) => encodeLatin1(word)));
          this.#socket.write(request, request.length);
        },
      }),
    );
  }

  #receive(bytes: Uint8Array): void {
    this.lastHeardMs = this.#parts.timer.nowMs();
    this.#parts.counters.inputBytes += bytes.length;
    if (this.stream) return this.stream.connection.receive(new Block(bytes), 0, bytes.length);
    this.#parts.connections.stats.counters.inputBytes += bytes.length;
    if (this.transfer) return this.transfer.push(bytes);
    let ending: ReturnType<LineFeed<Agreement>['push']>;
    try {
      ending = this.#lines?.push(bytes);
    } catch (error) {
      if (!(error instanceof SyncError)) throw error;
      return this.#fail(error.message, false);
    }
    if (ending?.result.kind === 'partial') this.#resume(ending.result.id, ending.rest);
    else if (ending) this.#receiveSnapshot(ending.result, ending.rest);
  }

  #resume(id: string | undefined, rest: Uint8Array): void {
    const { history, log, replicas } = this.#parts;
    log('notice', 'Successful partial resynchronization with master.');
    if (!history.backlog) history.restartAt(history.position);
    if (id !== undefined && id !== history.id) {
      log('notice', `Master replication ID changed to ${id}`);
      history.branch(id);
      replicas.disconnectAll();
    }
    log('notice', 'MASTER <-> REPLICA sync: Master accepted a Partial Resynchronization.');
    this.#startStream(rest);
  }

  #receiveSnapshot({ start, framing }: Extract<Agreement, { kind: 'full' }>, rest: Uint8Array): void {
    const { history, log, replicas } = this.#parts;
    this.#sendsAcks = start !== undefined;
    this.transfer = new Transfer(framing, start?.id === history.id, this.#socket, this.#parts, {
      failed: (message, isCutOff) => this.#fail(message, isCutOff),
      loaded: (dbIndex, following) => {
        this.transfer = undefined;
        replicas.disconnectAll();
        history.restartAt({ id: start?.id ?? history.newId(), offset: start?.offset ?? 0, dbIndex });
        log('notice', 'MASTER <-> REPLICA sync: Finished with success');
        this.#startStream(following);
      },
    });
    this.transfer.push(rest);
  }

  #startStream(firstBytes: Uint8Array): void {
    const { connections, history, keyspace, timer } = this.#parts;
    const connection = connections.adoptMaster(this.#socket);
    connection.client.db = keyspace.databases[history.dbIndex] ?? keyspace.databases[0];
    this.stream = new MasterStream(connection, this.#parts, () => this.#owner.ended(true));
    this.state = 'connected';
    this.#socket.resume();
    this.lastHeardMs = timer.nowMs();
    this.#owner.connected(this.#sendsAcks);
    if (this.#sendsAcks) this.stream.acknowledge();
    if (firstBytes.length > 0) connection.receive(new Block(firstBytes), 0, firstBytes.length);
    if (this.#isPeerGone) connection.peerGone();
  }
}
