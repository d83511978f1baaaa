import type { KeyContents, ServerFile } from '../../../src/index.ts';
import { decodeUtf8 } from '../../../src/protocol/bytes.ts';
import { ReplyParser } from '../../../src/protocol/reply-parser.ts';
import { RdbLoader } from '../../../src/rdb/rdb-loader.ts';
import { printable } from '../../../src/remote/ask.ts';
import { toPlain } from '../../../src/remote/plain-reply.ts';
import { startEmbedding } from '../../../src/server/embedding/start-embedding.ts';

export interface ShownFile {
  readonly name: string;
  readonly sizeBytes: number;
  readonly kind: keyof typeof READERS;
  /** Its commands, keys or lines: the last few of `count`. */
  readonly lines: readonly string[];
  readonly count: number;
}

const MAX_LINES = 9;
const MAX_LINE_CHARS = 80;
const READERS = { aof: commandsIn, rdb: keysIn, manifest: (bytes: Uint8Array) => decodeUtf8(bytes).trim().split('\n') };

/** Undefined for a lock, or a file that is still being written. */
export function kindOf({ name }: ServerFile): ShownFile['kind'] | undefined {
  return /(^|\/)temp-/.test(name) ? undefined : (/\.(aof|rdb|manifest)$/.exec(name)?.[1] as ShownFile['kind']);
}

export async function showFile(name: string, kind: ShownFile['kind'], bytes: Uint8Array): Promise<ShownFile> {
  const lines = await READERS[kind](bytes);
  const shown = lines.slice(-MAX_LINES).map((line) => line.slice(0, MAX_LINE_CHARS));
  return { name, sizeBytes: bytes.length, kind, lines: shown, count: lines.length };
}

export function keyLine({ key, value }: KeyContents): string {
  return `${key} = ${JSON.stringify(value, (_, each) => (typeof each === 'bigint' ? String(each) : each))}`.slice(
    0,
    MAX_LINE_CHARS,
  );
}

function commandsIn(bytes: Uint8Array): string[] {
  const parser = new ReplyParser();
  parser.push(bytes);
  const commands: string[] = [];
  for (let command = parser.next(); command; command = parser.next())
    commands.push((toPlain(command) as string[]).map(printable).join(' '));
  return commands;
}

/** Loads the snapshot into a server of its own, and asks that. */
async function keysIn(bytes: Uint8Array): Promise<string[]> {
  const { server, handle } = await startEmbedding({ listen: false });
  try {
    const { keyspace } = server.engine;
    const tables = keyspace.databases.map(() => keyspace.newTable());
    const loader = new RdbLoader(keyspace, tables);
    loader.push(bytes);
    loader.end();
    keyspace.flush(keyspace.databases, false, tables);
    return handle.contents().map(keyLine);
  } finally {
    await handle.close();
  }
}
