import type { Addresses } from '../socket-transport.ts';

// What concerns one socket goes through the rings, in order. A socket goes by a number of its thread's choosing,
// never by its descriptor, which the system gives to the next client as soon as it is closed.

/** Either way: a piece of the byte stream. */
export const BYTES = 0;
/** Either way: no more bytes follow. */
export const END = 1;
/** From the command thread, an order to close now. To it, the last word on a socket. */
export const CLOSE = 2;
/** To the command thread: a new socket, with its SocketIdentity as JSON. */
export const OPEN = 3;
/** To the command thread: how many bytes the system has not taken, in decimal. */
export const BACKLOG = 4;

export type SocketIdentity = Addresses & { readonly fd: number };

export interface ThreadData {
  readonly toThread: SharedArrayBuffer;
  readonly fromThread: SharedArrayBuffer;
  /** One element: `tcp-keepalive`. */
  readonly keepAliveSeconds: Int32Array;
}

// The rest is rare, and goes through the thread's message port. A null there only wakes the receiver.

export type Request =
  | { readonly type: 'listen'; readonly listener: number; host: string; port: number; backlog: number }
  | { readonly type: 'share'; readonly listener: number; fd: number; backlog: number }
  | { readonly type: 'unlisten'; readonly listener: number }
  | { readonly type: 'stop' };

export interface Listening {
  readonly port: number;
  readonly fd: number;
}

/** Cloning an Error would lose these fields. */
export type Failure = Pick<NodeJS.ErrnoException, 'message' | 'code' | 'errno'>;

/** Each request is answered in turn, by 'done' or 'failed'. */
export type Report =
  | { readonly type: 'done'; readonly listening: Listening | undefined }
  | { readonly type: 'failed' | 'acceptFailed'; readonly failure: Failure };
