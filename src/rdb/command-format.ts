import type { PieceWriter, SavedKey, SnapshotFormat } from '../keyspace/snapshot/format.ts';
import { isCompact, writeAllPieces } from '../keyspace/snapshot/pieces.ts';
import type { ByteBuffer } from '../protocol/byte-buffer.ts';
import { Hash } from '../values/hash/hash.ts';
import { ListValue } from '../values/list-value.ts';
import { SetValue } from '../values/set/set-value.ts';
import { SortedSetValue } from '../values/sorted-set/sorted-set-value.ts';
import { StringValue } from '../values/string-value.ts';
import { CommandBuffers, KeyCommands } from './write/key-commands.ts';
import { writeCommand } from './write/resp.ts';

/** A snapshot as plain commands: an AOF's base without `aof-use-rdb-preamble`. */
export class CommandFormat implements SnapshotFormat {
  readonly #functions: readonly string[];
  /** Shared by the keys that are written in one go. */
  readonly #buffers = new CommandBuffers();

  /** Takes the source of each function library. */
  constructor(functions: readonly string[] = []) {
    this.#functions = functions;
  }

  begin(out: ByteBuffer): void {
    for (const source of this.#functions) writeCommand(out, ['FUNCTION', 'LOAD', source]);
  }

  selectDatabase(out: ByteBuffer, index: number): void {
    writeCommand(out, ['SELECT', index]);
  }

  writeKey(out: ByteBuffer, saved: SavedKey): void {
    const { key, value, expiresAtMs } = saved;
    if (value instanceof StringValue) {
      writeCommand(out, ['SET', key, value.bytes()]);
      if (expiresAtMs !== undefined) writeCommand(out, ['PEXPIREAT', key, expiresAtMs]);
      return;
    }
    const writer = new KeyCommands(out, saved, this.#buffers);
    if (!isCompact(value)) return writeAllPieces(value, writer);
    if (value instanceof Hash) value.forEach((field, text, atMs) => void writer.hashField(field, text, atMs));
    else if (value instanceof SortedSetValue) value.forEach((member, score) => void writer.scoredMember(member, score));
    else if (value instanceof SetValue) value.forEach((member) => void writer.setMember(member));
    else if (value instanceof ListValue) value.forEach((element) => void writer.listElement(element));
    writer.finish();
  }

  beginKey(out: ByteBuffer, saved: SavedKey): PieceWriter {
    return new KeyCommands(out, { ...saved, key: saved.key.copy() }, new CommandBuffers());
  }
}
