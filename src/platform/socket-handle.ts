import { once } from 'node:events';
import { type Server, Socket, type SocketConstructorOpts } from 'node:net';

// The only use of Node's private API. `onread` saves a Buffer and a trip through the stream for every
// read, but there is no public way to set it on an accepted socket, nor to learn its descriptor.

/** The versions of Node on which this has been tested. Any other runtime gets plain streams, which are slower. */
const KNOWN_NODES = [20, 22, 24, 26];
const { bun, deno, node } = process.versions;
export const KNOWS_HANDLES = !bun && !deno && KNOWN_NODES.includes(Number.parseInt(node, 10));

interface WithHandle {
  _handle?: { fd?: number; onconnection?(status: number, handle: object): void } | null;
}

/** The socket's file descriptor, or -1 where it has none that `fs` can write to. */
export function descriptorOf(socket: Socket | Server): number {
  return KNOWS_HANDLES ? ((socket as WithHandle)._handle?.fd ?? -1) : -1;
}

/** The same as `destroyed` for a socket that has a descriptor, without reading the stream's state from cold memory. */
export function hasLostHandle(socket: Socket): boolean {
  return KNOWS_HANDLES ? (socket as WithHandle)._handle === null : socket.destroyed;
}

/** A socket that reads into a given buffer, and tells `onRead` how much. It is never paused, so set that at once. */
export class DirectSocket extends Socket {
  onRead: (length: number) => void = () => {};

  constructor(handle: object, buffer: Uint8Array) {
    const onread = { buffer, callback: passOnRead };
    super({ handle, onread, allowHalfOpen: true, readable: true, writable: true } as SocketConstructorOpts);
  }
}

function passOnRead(this: DirectSocket, length: number): boolean {
  this.onRead(length);
  return true;
}

/** Has a listening server make a `DirectSocket` of each connection, if this Node allows. It does not count those. */
export function acceptDirectly(server: Server, readBuffer: () => Uint8Array): void {
  const listening = (server as WithHandle)._handle;
  if (!KNOWS_HANDLES || !listening?.onconnection) return;
  const reportFailure = listening.onconnection.bind(listening);
  listening.onconnection = (status, handle) => {
    if (status !== 0) return reportFailure(status, handle);
    server.emit('connection', new DirectSocket(handle, readBuffer()).setNoDelay());
  };
}

const SEND_BACK = `
  const socket = new (require('node:net').Socket)({ fd: 4, readable: false, writable: false });
  process.send('', socket._handle);`;

/**
 * A handle with a new descriptor for the same listening socket. Each thread closes what it listens on, so two must
 * never share a descriptor. Node has no dup(), but a descriptor that a child process sends back arrives as a new one.
 */
export async function duplicateHandle(fd: number): Promise<object> {
  if (fd < 0) throw new Error('This system cannot share a port between threads: io-threads may be 2 at most');
  const { spawn } = await import('node:child_process');
  const child = spawn(process.execPath, ['-e', SEND_BACK], { stdio: ['ignore', 'ignore', 'ignore', 'ipc', fd] });
  let duplicate: object | undefined;
  child.on('message', (_, handle) => {
    duplicate = handle;
  });
  await once(child, 'close');
  if (!duplicate) throw new Error('The port could not be shared between the I/O threads');
  return duplicate;
}
