import { basename } from '#runtime/paths';
import { CommandStats } from '../../engine/dispatch/command.ts';
import type { Engine } from '../../engine/engine.ts';
import { decodeLatin1, zeroBytes } from '../../protocol/bytes.ts';
import type { Disk, DiskFile } from '../disk.ts';
import { aofLoadCorruptTailMaxSize, aofLoadTruncated } from '../settings.ts';
import { replaceFile } from '../small-files.ts';
import type { AofFiles } from './aof-files.ts';
import { BadFormatError, Replay, type ReplayParts } from './replay.ts';

export interface AofLoaderParts extends ReplayParts, Pick<Engine, 'config' | 'effects' | 'stats'> {
  readonly disk: Disk;
}

interface OpenPart {
  readonly path: string;
  readonly file: DiskFile;
  readonly size: number;
}

const RDB_MAGIC = /^(REDIS|VALKEY)/;
const MAGIC_BYTES = 6;
const TAIL_PIECE_BYTES = 64 * 1024;
/** The start of a command, right after the end of another. */
const COMMAND_BOUNDARY = /\r\n\*\d+\r\n\$\d+\r\n/;
const MAX_BOUNDARY_BYTES = 32;

/** Loads the AOF's files in order, in the loading state. A failure rejects, with the files untouched. */
export async function loadAof(parts: AofLoaderParts, files: AofFiles): Promise<void> {
  const { commands, effects, loading, stats } = parts;
  const opened: OpenPart[] = [];
  // What is replayed happened long ago, and belongs in neither the effects nor the statistics.
  const commandStats = new Map(Array.from(commands.installed, (command) => [command, command.stats]));
  const { commandsProcessed } = stats.counters;
  const { targets } = effects;
  for (const command of commandStats.keys()) command.stats = new CommandStats();
  effects.targets = 0;
  try {
    for (const path of files.paths) opened.push(open(parts.disk, path));
    loading.totalBytes = opened.reduce((sum, { size }) => sum + size, 0);
    for (const [index, part] of opened.entries()) {
      const isLast = opened.slice(index + 1).every(({ size }) => size === 0);
      await loadPart(parts, part, isLast, files.isLegacy || (index === 0 && files.manifest.base !== undefined));
    }
  } finally {
    effects.targets = targets;
    for (const command of commands.installed) command.stats = commandStats.get(command) ?? new CommandStats();
    stats.counters.commandsProcessed = commandsProcessed;
    for (const { file } of opened) void file.close();
  }
}

function open(disk: Disk, path: string): OpenPart {
  try {
    return { path, size: disk.sizeOf(path) ?? 0, file: disk.open(path, 'read') };
  } catch (error) {
    throw new Error(`The AOF file ${path} can't be opened: ${(error as Error).message}`);
  }
}

async function loadPart(parts: AofLoaderParts, part: OpenPart, isLast: boolean, isBase: boolean): Promise<void> {
  const { loading, log, timer } = parts;
  const { path, file, size } = part;
  const startMs = timer.nowMs();
  const magic = zeroBytes(MAGIC_BYTES);
  await file.read(magic, 0);
  let start = 0;
  if (RDB_MAGIC.test(decodeLatin1(magic))) {
    log('notice', 'Reading RDB base file on AOF loading...');
    start = await loading.readRdb(file, path, { dropsExpired: false });
  }
  const replay = new Replay(parts, path);
  try {
    await replay.run(file, start, isLast ? await endOfData(part, start) : size);
    if (replay.validBytes < size) await cutTail(parts, part, replay, isLast);
  } catch (error) {
    const mayBeCut = size - replay.validBytes <= parts.config.of(aofLoadCorruptTailMaxSize).value;
    if (!(error instanceof BadFormatError && mayBeCut)) throw error;
    await cutCorruptTail(parts, part, replay.validBytes);
  }
  const seconds = ((timer.nowMs() - startMs) / 1000).toFixed(3);
  log('notice', `DB loaded from ${isBase ? 'base' : 'incr'} file ${basename(path)}: ${seconds} seconds`);
}

/** After a power cut, some file systems show zeros where the last writes should be. */
async function endOfData({ file, size }: OpenPart, start: number): Promise<number> {
  for (let end = size; end > start; end -= TAIL_PIECE_BYTES) {
    const piece = zeroBytes(Math.min(TAIL_PIECE_BYTES, end - start));
    await file.read(piece, end - piece.length);
    const last = piece.findLastIndex((byte) => byte !== 0);
    if (last >= 0) return end - piece.length + last + 1;
  }
  return start;
}

async function cutCorruptTail({ disk, log }: AofLoaderParts, part: OpenPart, validBytes: number): Promise<void> {
  const tail = zeroBytes(part.size - validBytes);
  await part.file.read(tail, validBytes);
  const keptPath = `${part.path}.cut-at-${validBytes}`;
  await replaceFile(disk, keptPath, tail);
  log('warning', `!!! Warning: corrupt AOF file tail!!! Its ${tail.length} bytes are kept in ${keptPath}`);
  log('warning', `!!! Truncating the AOF ${part.path} at offset ${validBytes} !!!`);
  disk.truncate(part.path, validBytes);
  log('warning', `AOF ${part.path} loaded anyway because aof-load-corrupt-tail-max-size is enabled`);
}

function holdsCommands(bytes: Uint8Array): boolean {
  for (let at = 0; at < bytes.length; at += TAIL_PIECE_BYTES)
    if (COMMAND_BOUNDARY.test(decodeLatin1(bytes.subarray(at, at + TAIL_PIECE_BYTES + MAX_BOUNDARY_BYTES))))
      return true;
  return false;
}

async function cutTail(parts: AofLoaderParts, part: OpenPart, replay: Replay, isLast: boolean): Promise<void> {
  const { config, disk, log } = parts;
  const { validBytes, leftover } = replay;
  const problem = `Unexpected end of file reading the append only file ${part.path} at offset ${validBytes}`;
  if (!isLast) throw new Error(`${problem}. The truncated file is not the last file.`);
  if (!config.of(aofLoadTruncated).value)
    throw new Error(`${problem}. Make a backup and use redis-check-aof --fix, or set aof-load-truncated to yes.`);
  log('warning', `!!! Warning: short read while loading the AOF file ${part.path}!!!`);
  // A damaged length looks like a torn tail, and would take the good commands after it along.
  if (holdsCommands(leftover)) {
    const path = `${part.path}.cut-at-${validBytes}`;
    await replaceFile(disk, path, leftover);
    log('warning', `The unfinished command seems to hold further commands, and is kept in ${path}`);
  }
  log('warning', `!!! Truncating the AOF ${part.path} at offset ${validBytes} !!!`);
  disk.truncate(part.path, validBytes);
  log('warning', `AOF ${part.path} loaded anyway because aof-load-truncated is enabled`);
}
