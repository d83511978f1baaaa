import { writeSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Transport } from '../engine/host.ts';
import { joinAddress } from '../protocol/ip-address.ts';
import { descriptorOf, hasLostHandle } from './socket-handle.ts';

/** A remainder up to this size is copied, which costs less than giving up the buffer. */
export const COPIED_REMAINDER_BYTES = 64 * 1024;

export type Addresses = Pick<Transport, 'kind' | 'remoteAddress' | 'localAddress' | 'isLocal' | 'certificate'>;

export function addressesOf(socket: Socket, kind: 'tcp' | 'tls'): Addresses {
  const { remoteAddress = '', remotePort, localAddress = '', localPort } = socket;
  const join = (host: string, port?: number): string => joinAddress(host, String(port));
  const isLocal = /^(127\.|::1$|::ffff:127\.)/.test(remoteAddress);
  return { kind, remoteAddress: join(remoteAddress, remotePort), localAddress: join(localAddress, localPort), isLocal };
}

/** Whether to hold on to a whole buffer for the sake of its unsent rest, rather than copy that. */
export function worthKeeping(rest: Buffer, whole: Buffer): boolean {
  return rest.length > COPIED_REMAINDER_BYTES && rest.length * 4 > whole.length;
}

/** Writes straight to the descriptor while the system takes everything, and through the stream once it does not. */
export class SocketTransport implements Transport {
  readonly kind: Transport['kind'];
  readonly remoteAddress: string;
  readonly localAddress: string;
  readonly isLocal: boolean;
  readonly certificate: Transport['certificate'];
  readonly fd: number;
  unsentBytes = 0;
  readonly #socket: Socket;
  readonly #writesDirectly: boolean;
  readonly #onDrained: () => void;

  constructor(socket: Socket, addresses: Addresses, onDrained: () => void) {
    this.kind = addresses.kind;
    this.remoteAddress = addresses.remoteAddress;
    this.localAddress = addresses.localAddress;
    this.isLocal = addresses.isLocal;
    this.certificate = addresses.certificate;
    this.fd = descriptorOf(socket);
    this.#socket = socket;
    this.#writesDirectly = this.fd >= 0 && addresses.kind !== 'tls';
    this.#onDrained = onDrained;
  }

  write(bytes: Buffer, length: number): boolean {
    // A destroyed socket's descriptor may already belong to another client.
    if (hasLostHandle(this.#socket)) return false;
    const written = this.#writesDirectly && this.unsentBytes === 0 ? this.#writeDirectly(bytes, length) : 0;
    if (written === length) return false;
    const rest = bytes.subarray(written, length);
    const keepsBuffer = worthKeeping(rest, bytes);
    this.unsentBytes += rest.length;
    this.#socket.write(keepsBuffer ? rest : Buffer.from(rest), () => {
      this.unsentBytes -= length - written;
      if (this.unsentBytes === 0) this.#onDrained();
    });
    return keepsBuffer;
  }

  mergeSmallWrites(): void {
    this.#socket.setNoDelay(false);
  }

  end(): void {
    // With nothing left to read or to write, closing does all that a shutdown would.
    if (this.#writesDirectly && this.unsentBytes === 0 && this.#socket.readableEnded) this.#socket.destroy();
    else this.#socket.destroySoon();
  }

  destroy(): void {
    this.#socket.destroy();
  }

  pauseReading(): void {
    this.#socket.pause();
  }

  resumeReading(): void {
    this.#socket.resume();
  }

  #writeDirectly(bytes: Buffer, length: number): number {
    try {
      return writeSync(this.fd, bytes, 0, length);
    } catch {
      // The stream waits if the socket is full, and reports anything worse.
      return 0;
    }
  }
}
