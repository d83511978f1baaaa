import type { Client } from '../../engine/clients/client.ts';
import type { Transport } from '../../engine/host.ts';
import { copyBytes } from '../../protocol/bytes.ts';
import type { Slice } from '../../protocol/slice.ts';
import { apiError } from '../api-error.ts';
import type { Server } from '../server.ts';

/**
 * 'client' is like any local client. 'trusted' is the application's own, and needs no password. 'observer' is trusted
 * too, and looks into a test without taking part in it: it meets no fault, and is not recorded.
 */
export type PipeKind = 'client' | 'trusted' | 'observer';

/** It may be told in the middle of a command, so it must not run the application's code at once. */
export interface PipeListener {
  /** The bytes are only borrowed. */
  data(bytes: Uint8Array): void;
  /** The server has ended the connection: abruptly, or after all that it had to say. */
  closed(isAbrupt: boolean): void;
}

/** The application's end of a connection without a socket. Calls, streams and subscriptions are built on it. */
export interface Pipe {
  /**
   * A 'client' keeps the bytes, and a 'trusted' one only borrows them. If they are the last for now, the replies may
   * come before this returns. Not to be called in the middle of a command.
   */
  write(bytes: Slice, isLast?: boolean): void;
  /** A 'client' has taken all that came so far. Until then, it counts against its output limits. */
  taken(): void;
  /** Nothing more will be written. */
  end(): void;
  destroy(): void;
}

/** Throws if the server is closed. */
export type OpenPipe = (kind: PipeKind, listener: PipeListener) => Pipe;

class PipeTransport implements Transport {
  readonly kind: 'memory' | 'unix';
  readonly remoteAddress: string;
  readonly localAddress: string;
  readonly fd = -1;
  readonly isLocal = true;
  readonly isObserver: boolean;
  unsentBytes = 0;
  readonly #listener: PipeListener;

  /** Only a client has a number. */
  constructor(listener: PipeListener, number: number | undefined, isObserver: boolean) {
    this.isObserver = isObserver;
    this.#listener = listener;
    this.kind = number === undefined ? 'memory' : 'unix';
    this.remoteAddress = number === undefined ? 'memory:0' : `in-process:${number}`;
    this.localAddress = number === undefined ? 'memory:0' : 'in-process:0';
  }

  write(bytes: Uint8Array, length: number): boolean {
    if (this.kind === 'unix') this.unsentBytes += length;
    this.#listener.data(bytes.subarray(0, length));
    return false;
  }

  end(): void {
    this.#listener.closed(false);
  }

  destroy(): void {
    this.#listener.closed(true);
  }
}

export function isObserver({ connection }: Client): boolean {
  return connection?.transport instanceof PipeTransport && connection.transport.isObserver;
}

export function pipesTo({ engine, host, loop }: Server): OpenPipe {
  let clientCount = 0;
  return (kind, listener) => {
    if (loop.isClosed) throw apiError('RESPITE_CLOSED', 'The server is closed');
    const heldListener = host.pendingWrites ? afterWrites(host.pendingWrites, listener) : listener;
    const transport = new PipeTransport(
      heldListener,
      kind === 'client' ? ++clientCount : undefined,
      kind === 'observer',
    );
    const connection = engine.connections.accept(transport);
    return {
      write({ block, start, end }, isLast) {
        if (kind === 'client') return loop.soon(() => connection.receive(block, start, end));
        loop.run(() => {
          connection.receive(block, start, end);
          if (isLast) engine.connections.sendQueue.sendEarly(engine.executor.startedAtMs);
        });
      },
      taken() {
        if (transport.unsentBytes === 0) return;
        transport.unsentBytes = 0;
        loop.soon(() => connection.drained());
      },
      end: () => loop.soon(() => connection.inputEnded()),
      destroy: () => loop.soon(() => connection.peerGone()),
    };
  };
}

/** Holds back each reply until the writes before it are safe. If they never are, the connection breaks instead. */
function afterWrites(pendingWrites: () => Promise<void> | undefined, listener: PipeListener): PipeListener {
  let last: Promise<unknown> = Promise.resolve();
  const inTurn = (event: () => void): void => {
    last = Promise.all([last, pendingWrites()]).then(event);
    last.catch(() => listener.closed(true));
  };
  return {
    data(borrowed) {
      const bytes = copyBytes(borrowed);
      inTurn(() => listener.data(bytes));
    },
    closed: (isAbrupt) => inTurn(() => listener.closed(isAbrupt)),
  };
}
