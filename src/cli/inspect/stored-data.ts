import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { describeSystemError } from '../../platform/system-error.ts';
import { type Inspection, ONE_NODE, wholeCluster } from '../../remote/analysis/inspection.ts';
import type { KeySource } from '../../remote/analysis/key-source.ts';
import { AofSource, MANIFEST_SUFFIX } from './aof-source.ts';
import { DumpSource } from './dump-source.ts';

const NODES_FILE = /^nodes.*\.conf$/;
const AOF_PART = /\.\d+\.(base|incr)\.(aof|rdb)$/;

/** A dump, an AOF, a server's data directory, or a folder with such a directory for each node of a cluster. */
export function inspectionOfPath(path: string): Inspection {
  try {
    return statSync(path).isDirectory() ? ofDirectory(path) : ofFile(path);
  } catch (cause) {
    const failedPath = (cause as NodeJS.ErrnoException).path;
    throw failedPath ? new Error(`Could not read ${failedPath}: ${describeSystemError(cause)}`, { cause }) : cause;
  }
}

function ofFile(path: string): Inspection {
  const isAof = path.endsWith(MANIFEST_SUFFIX) || /\.aof$/i.test(path) || startsWithCommand(path);
  const notes = existsSync(join(dirname(path), 'nodes.conf')) ? [ONE_NODE] : [];
  if (AOF_PART.test(path)) notes.push('This is only one file of an AOF. Name its folder to read all of it.');
  return { name: path, parts: [{ source: isAof ? new AofSource(path) : new DumpSource(path) }], notes };
}

function ofDirectory(directory: string): Inspection {
  const nodes = foldersIn(directory).filter((folder) => roleOf(folder) !== undefined);
  if (nodes.length > 0 && roleOf(directory) === undefined) return ofCluster(directory, nodes);
  const { source, unread } = dataIn(directory);
  const notes = roleOf(directory) === undefined ? [] : [ONE_NODE];
  if (unread.length > 0)
    notes.push(`The AOF was read, not ${unread.map((path) => relative(directory, path)).join(' or ')}.`);
  return { name: source.name, parts: [{ source }], notes };
}

function ofCluster(directory: string, nodes: readonly string[]): Inspection {
  const masters = nodes.filter((folder) => roleOf(folder) === 'master');
  const inspection = wholeCluster(
    directory,
    masters.map((folder) => ({ node: basename(folder), source: dataIn(folder).source })),
  );
  const knownMasters = nodeLinesIn(masters[0]).filter((fields) => fields[2].includes('master') && fields.length > 8);
  if (knownMasters.length <= masters.length) return inspection;
  const note = `Only ${masters.length} of the cluster's ${knownMasters.length} masters are here: the others' keys are not counted.`;
  return { ...inspection, notes: [note] };
}

/** As a server does, it prefers the AOF to the dump. */
function dataIn(directory: string): { source: KeySource; unread: string[] } {
  const endingIn = (folder: string, suffix: string): string[] =>
    readdirSync(folder)
      .filter((name) => name.endsWith(suffix) && !name.startsWith('temp-') && !AOF_PART.test(name))
      .map((name) => join(folder, name));
  const manifests = [directory, ...foldersIn(directory)].flatMap((folder) => endingIn(folder, MANIFEST_SUFFIX));
  const aofs = manifests.length > 0 ? manifests : endingIn(directory, '.aof');
  const dumps = endingIn(directory, '.rdb');
  const found = aofs.length > 0 ? aofs : dumps;
  if (found.length === 0) throw new Error(`${directory} holds no dump and no AOF`);
  if (found.length > 1) throw new Error(`${directory} holds several sets of data. Name one of ${found.join(', ')}`);
  return aofs.length > 0
    ? { source: new AofSource(aofs[0]), unread: dumps }
    : { source: new DumpSource(dumps[0]), unread: [] };
}

function foldersIn(directory: string): string[] {
  // Only root may read lost+found, which a volume that is mounted as the data directory has.
  const names = readdirSync(directory).filter((name) => name !== 'lost+found' && !name.startsWith('.'));
  return names
    .map((name) => join(directory, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
}

/** Undefined for a folder that is no cluster node's. */
function roleOf(folder: string): 'master' | 'replica' | undefined {
  const own = nodeLinesIn(folder).find((fields) => fields[2].includes('myself'));
  return own && (own[2].includes('master') ? 'master' : 'replica');
}

/** The fields of each node in a folder's nodes.conf: the third has its flags, and its slots start at the ninth. */
function nodeLinesIn(folder: string): string[][] {
  const name = readdirSync(folder).find((each) => NODES_FILE.test(each));
  const lines = name ? readFileSync(join(folder, name), 'latin1').split('\n') : [];
  return lines.map((line) => line.trim().split(' ')).filter((fields) => fields.length >= 8);
}

/** A pipe can be read only once, and is taken for a dump. */
function startsWithCommand(path: string): boolean {
  if (!statSync(path).isFile()) return false;
  const start = Buffer.alloc(16);
  const fd = openSync(path, 'r');
  try {
    return /^(\*\d+\r\n|#TS:)/.test(start.toString('latin1', 0, readSync(fd, start)));
  } finally {
    closeSync(fd);
  }
}
