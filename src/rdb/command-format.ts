import { oldestVersionFor } from '../codec/codes.ts';
import { KeyCommands } from '../codec/key-commands.ts';
import { RdbOutput } from '../codec/output.ts';
import { CRLF, writeCommand } from '../codec/resp.ts';
import type { Keyspace } from '../keyspace/keyspace.ts';
import { CHUNK_BYTES } from '../keyspace/snapshot/chunk-queue.ts';
import type { SavedKey, SnapshotFormat } from '../keyspace/snapshot/format.ts';
import { ByteBuffer } from '../protocol/byte-buffer.ts';
import { writeCount } from '../protocol/encode-command.ts';
import type { Int64 } from '../protocol/integer.ts';
import type { Walk } from '../structures/arena/evacuation.ts';
import type { Freezer } from '../structures/freezing/freezer.ts';
import type { ReadOnly } from '../values/read-only.ts';
import type { Value } from '../values/value.ts';
import { Crc64 } from './crc64.ts';
import { FOOTER_BYTES, writeFooter } from './payload.ts';

/** A snapshot as plain commands: an AOF's base without `aof-use-rdb-preamble`. */
export class CommandFormat implements SnapshotFormat {
  readonly #functions: readonly string[];
  /** Serves one buffer, so that a frozen key, which is the last in its buffer, has it to itself. */
  #commands: KeyCommands | undefined;

  /** Takes the source of each function library. */
  constructor(functions: readonly string[] = []) {
    this.#functions = functions;
  }

  begin(out: ByteBuffer, keyspace?: Keyspace): void {
    for (const source of this.#functions) writeCommand(out, ['FUNCTION', 'LOAD', source]);
    for (const record of keyspace?.auxiliaryRecords ?? [])
      for (const command of record.rewrite()) writeCommand(out, command);
  }

  selectDatabase(out: ByteBuffer, index: number): void {
    writeCommand(out, ['SELECT', index]);
  }

  writeKey(out: ByteBuffer, { key, value, expiresAtMs }: SavedKey, freezer: Freezer): Walk | undefined {
    if (this.#commands?.buffer !== out) this.#commands = new KeyCommands(out);
    const commands = this.#commands;
    const { rewrite } = value.type;
    commands.key = freezer.isStill ? key : key.copy();
    const rest = (rewrite === 'RESTORE' ? rewriteAsRestore : rewrite)(value, commands, freezer);
    return rest ? finishAfter(rest, commands, expiresAtMs) : void finish(commands, expiresAtMs);
  }
}

function* finishAfter(rest: Walk, commands: KeyCommands, expiresAtMs: Int64 | undefined): Walk {
  yield* rest;
  finish(commands, expiresAtMs);
}

function finish(commands: KeyCommands, expiresAtMs: Int64 | undefined): void {
  commands.flush();
  if (expiresAtMs !== undefined) commands.command(['PEXPIREAT', commands.key, expiresAtMs]);
}

/** The payload is gathered before it goes out, since its length comes first. */
function rewriteAsRestore(value: ReadOnly<Value>, commands: KeyCommands, freezer: Freezer): Walk {
  const { rdb } = value.type;
  const payload = new ByteBuffer();
  const rdbType = rdb.typeOf(value);
  payload.appendByte(rdbType);
  const rest = rdb.save(value, new RdbOutput(payload), freezer);
  return (function* (): Walk {
    if (rest) yield* rest;
    const out = commands.buffer;
    const checksum = new Crc64();
    commands.command(['RESTORE', commands.key, 0], 1);
    writeCount(out, '$', payload.length + FOOTER_BYTES);
    for (let start = 0; start < payload.length; start += CHUNK_BYTES) {
      const end = Math.min(start + CHUNK_BYTES, payload.length);
      checksum.update(payload.block, start, end);
      yield out.appendRange(payload.block, start, end);
    }
    payload.length = 0;
    writeFooter(payload, oldestVersionFor(rdbType), checksum);
    out.append(payload.contents());
    out.appendText(CRLF);
  })();
}
