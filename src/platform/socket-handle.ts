import { type OnReadOpts, Socket, type SocketConstructorOpts } from 'node:net';

// The only use of Node's private API. `onread` saves a Buffer and a trip through the stream for every
// read, but there is no public way to set it on an accepted socket, nor to learn its descriptor.

interface WithHandle {
  _handle?: { fd?: number } | null;
}

/** The socket's file descriptor, or -1 where it has none that `fs` can write to. */
export function descriptorOf(socket: Socket): number {
  return (socket as WithHandle)._handle?.fd ?? -1;
}

/** The same as `destroyed` for a socket that has a descriptor, without reading the stream's state from cold memory. */
export function hasLostHandle(socket: Socket): boolean {
  return (socket as WithHandle)._handle === null;
}

/** Moves a paused, accepted connection to a socket that reads into a given buffer, if this Node allows. */
export function withOnread(accepted: Socket, onread: OnReadOpts): Socket | undefined {
  const owner = accepted as WithHandle;
  const handle = owner._handle;
  if (!handle) return undefined;
  owner._handle = null;
  // The listener counts the original, and would never finish closing.
  accepted.destroy();
  return new Socket({ handle, onread, allowHalfOpen: true, readable: true, writable: true } as SocketConstructorOpts);
}
