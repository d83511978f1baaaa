import { once } from 'node:events';
import { connect } from 'node:net';
import { RESPITE, ServerProcess } from '../support/server-process.ts';

/** A request's arguments in order. A run stands for `count` repeats of its words, with each `#` numbered from 1. */
export type Request = readonly (string | Run)[];

export interface Run {
  readonly words: readonly string[];
  readonly count: number;
}

export const HEAP_FULL = /^-OOM command not allowed when the JavaScript heap|^-ERR not enough memory/m;

const KEPT_REPLY_BYTES = 300;
const encodedRuns = new Map<string, Buffer>();

export function startSmallServer(heapMegabytes: number): Promise<ServerProcess> {
  const [node, program] = RESPITE;
  const args = ['--enable-debug-command', 'yes', '--repl-diskless-sync-delay', '0', '--busy-reply-threshold', '60000'];
  return ServerProcess.start([node, `--max-old-space-size=${heapMegabytes}`, program], { args });
}

/** Splits a line at its spaces. */
export function words(line: string): string[] {
  return line.split(' ');
}

export function encode(request: Request): Buffer {
  const count = request.reduce((sum, part) => sum + (typeof part === 'string' ? 1 : part.words.length * part.count), 0);
  const parts = request.map((part) => (typeof part === 'string' ? Buffer.from(bulk(part)) : encodeRun(part)));
  return Buffer.concat([Buffer.from(`*${count}\r\n`), ...parts]);
}

/** `count` requests, with each `#` numbered from 1. */
export function pipeline(request: readonly string[], count: number): Buffer {
  return numbered(
    count,
    (n) => `*${request.length}\r\n${request.map((word) => bulk(word.replaceAll('#', n))).join('')}`,
  );
}

/**
 * Sends bytes on a connection of their own and ends it, which also ends a command that blocks. The replies may be
 * huge, so they are not parsed: it returns their first and last bytes.
 */
export async function exchange({ port }: ServerProcess, ...input: Buffer[]): Promise<{ start: string; end: string }> {
  const socket = connect(port, '127.0.0.1').end(Buffer.concat(input));
  let [start, end] = ['', ''];
  socket.on('data', (chunk: Buffer) => {
    start += chunk.toString('latin1', 0, KEPT_REPLY_BYTES - start.length);
    end = (end + chunk.subarray(-KEPT_REPLY_BYTES).toString('latin1')).slice(-KEPT_REPLY_BYTES);
  });
  // A server that dies resets the connection, and the caller's next question finds that out.
  await once(socket, 'close').catch(() => {});
  return { start, end };
}

export async function isAlive(server: ServerProcess): Promise<boolean> {
  return (await exchange(server, encode(['PING']))).start === '+PONG\r\n';
}

function bulk(word: string): string {
  return `$${word.length}\r\n${word}\r\n`;
}

function encodeRun(run: Run): Buffer {
  const name = JSON.stringify(run);
  const bytes =
    encodedRuns.get(name) ?? numbered(run.count, (n) => run.words.map((word) => bulk(word.replace('#', n))).join(''));
  encodedRuns.set(name, bytes);
  return bytes;
}

function numbered(count: number, spell: (number: string) => string): Buffer {
  return Buffer.from(Array.from({ length: count }, (_, i) => spell(`${i + 1}`)).join(''));
}
