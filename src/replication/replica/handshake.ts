import type { Log } from '../../engine/host.ts';
import { decodeLatin1, encodeLatin1 } from '../../protocol/bytes.ts';
import { isReplicationId, type Position } from '../history.ts';

/** The link cannot go on. The message is for the log. */
export class SyncError extends Error {}

/** How the end of a snapshot is told: by its size, or by a mark that follows it. */
export type Framing = { readonly sizeBytes: number } | { readonly endMark: Uint8Array };

export type Agreement =
  | { readonly kind: 'partial'; readonly id: string | undefined }
  // A master that knows only SYNC names no point in its stream.
  | { readonly kind: 'full'; readonly start: Omit<Position, 'dbIndex'> | undefined; readonly framing: Framing };

export interface HandshakeParts {
  readonly log: Log;
  readonly user: string;
  readonly password: string;
  readonly announcedIp: string;
  readonly announcedPort: number;
  /** Whether to ask the master to take over from this server first. */
  readonly isFailover: boolean;
  /** Sends a command, whose words are latin1. */
  send(...words: string[]): void;
  /** Where the data stands, if it has a history to resume. */
  position(): Position | undefined;
  /** The master has answered PSYNC, and whether it has agreed to serve. */
  answered(isAccepted: boolean): void;
  /** A snapshot is to come. */
  awaitSnapshot(): void;
}

/** Each `yield` waits for the master's next line. */
export type Dialogue<Result> = Generator<void, Result, string>;

/**
 * Valkey sends a snapshot with hash field TTLs only to a replica that names this version, and Redis answers with an
 * error. The capability keeps respite from taking the asker for Valkey.
 */
export const VALKEY_VERSION_OPTION = ['version', '9.0.0', 'capa', 'redis-rdb'] as const;

const LINE_FEED = 0x0a;
const END_MARK_BYTES = 40;

/** A replica's side of the exchange that precedes the stream. */
export function* handshake(parts: HandshakeParts): Dialogue<Agreement> {
  parts.send('PING');
  const pong = yield;
  // These errors show a live server that wants a login first.
  if (!/^(\+|-NOAUTH|-NOPERM|-ERR operation not permitted)/.test(pong))
    throw new SyncError(`Error reply to PING from master: '${pong}'`);
  parts.log('notice', 'Master replied to PING, replication can continue...');
  yield* introduce(parts);
  return yield* requestSync(parts);
}

function* introduce({ user, password, announcedIp, announcedPort, send, log }: HandshakeParts): Dialogue<void> {
  const options = [
    ['listening-port', String(announcedPort)],
    ...(announcedIp ? [['ip-address', announcedIp]] : []),
    ['capa', 'eof', 'capa', 'psync2'],
    VALKEY_VERSION_OPTION,
  ];
  if (password) send('AUTH', ...(user ? [user] : []), password);
  for (const option of options) send('REPLCONF', ...option);
  const login = password ? yield : '';
  if (login.startsWith('-')) throw new SyncError(`Unable to AUTH to MASTER: ${login}`);
  for (const [name] of options) {
    const reply = yield;
    if (reply.startsWith('-') && name !== VALKEY_VERSION_OPTION[0])
      log('notice', `(Non critical) Master does not understand REPLCONF ${name}: ${reply}`);
  }
}

function* requestSync(parts: HandshakeParts): Dialogue<Agreement> {
  const { send, log } = parts;
  const position = parts.position();
  const request = position ? [position.id, String(position.offset + 1)] : ['?', '-1'];
  if (position) log('notice', `Trying a partial resynchronization (request ${request.join(':')}).`);
  else log('notice', 'Partial resynchronization not possible (no cached master)');
  send('PSYNC', ...request, ...(parts.isFailover ? ['FAILOVER'] : []));

  const reply = yield;
  const [verdict, id, offset] = reply.split(' ');
  parts.answered(verdict === '+CONTINUE' || verdict === '+FULLRESYNC');
  if (verdict === '+CONTINUE' && position && (id === undefined || isReplicationId(id))) return { kind: 'partial', id };
  if (verdict === '+FULLRESYNC' && isReplicationId(id) && /^\d{1,15}$/.test(offset)) {
    log('notice', `Full resync from master: ${id}:${offset}`);
    return { kind: 'full', start: { id, offset: Number(offset) }, framing: yield* readFraming(parts) };
  }
  if (verdict === '-NOMASTERLINK' || verdict === '-LOADING')
    throw new SyncError(`Master is currently unable to PSYNC but should be in the future: ${reply}`);
  if (!reply.startsWith('-') || parts.isFailover)
    throw new SyncError(`Unexpected reply to PSYNC from master: ${reply}`);
  log('notice', `Master does not support PSYNC or is in error state (reply: ${reply})`);
  log('notice', 'Retrying with SYNC...');
  send('SYNC');
  return { kind: 'full', start: undefined, framing: yield* readFraming(parts) };
}

function* readFraming({ log, awaitSnapshot }: HandshakeParts): Dialogue<Framing> {
  awaitSnapshot();
  const line = yield;
  if (line.startsWith('-')) throw new SyncError(`MASTER aborted replication with an error: ${line.slice(1)}`);
  if (line.startsWith('$EOF:') && line.length === '$EOF:'.length + END_MARK_BYTES) {
    log('notice', 'MASTER <-> REPLICA sync: receiving streamed RDB from master with EOF to parser');
    return { endMark: encodeLatin1(line.slice(-END_MARK_BYTES)) };
  }
  if (!/^\$[1-9]\d{0,14}$/.test(line)) {
    throw new SyncError(
      `Bad protocol from MASTER, the first byte is not '$' (we received '${line}'), are you sure the host and port are right?`,
    );
  }
  log('notice', `MASTER <-> REPLICA sync: receiving ${line.slice(1)} bytes from master to parser`);
  return { sizeBytes: Number(line.slice(1)) };
}

const MAX_LINE_BYTES = 4096;

/** Feeds a dialogue with lines, however the bytes are split. */
export class LineFeed<Result> {
  readonly #dialogue: Dialogue<Result>;
  #line = '';

  constructor(dialogue: Dialogue<Result>) {
    this.#dialogue = dialogue;
    dialogue.next('');
  }

  /** Once the dialogue has ended, returns its result and the bytes that follow. */
  push(bytes: Uint8Array): { readonly result: Result; readonly rest: Uint8Array } | undefined {
    for (let at = 0; at < bytes.length; ) {
      const lineEnd = bytes.indexOf(LINE_FEED, at);
      const end = lineEnd === -1 ? bytes.length : lineEnd + 1;
      if (this.#line.length + end - at > MAX_LINE_BYTES)
        throw new SyncError('Bad protocol from MASTER: a line is too long, are you sure the host and port are right?');
      this.#line += decodeLatin1(bytes, at, end);
      at = end;
      if (lineEnd === -1) break;
      const line = this.#line.replace(/\r?\n$/, '');
      this.#line = '';
      // A master that is busy with a snapshot sends empty lines to show that it is there.
      if (line === '') continue;
      const step = this.#dialogue.next(line);
      if (step.done) return { result: step.value, rest: bytes.subarray(at) };
    }
    return undefined;
  }
}
