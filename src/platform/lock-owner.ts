import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { basename } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { delay } from '#runtime/timers';
import type { LockOwner } from '../persistence/disk.ts';
import { isSameFile } from './pinned-directory.ts';
import { errorCode } from './system-error.ts';

/** An owner that cannot be asked after, and has not touched its lock file for this long, counts as dead. */
export const LEASE_MS = 5000;
const POLL_MS = 50;

/** The contents of a lock file, as JSON. A crash or a full disk may leave it empty. */
interface LockRecord extends LockOwner {
  /** Where `pid` has its meaning. */
  readonly pidScope?: string;
  /** The lock file's own, which a copy of it does not have. */
  readonly inode?: string;
  /** Bun leaves open the files of a thread that it terminates, so an open file proves nothing there. */
  readonly mayLeak?: boolean;
}

interface Sighting {
  readonly record: LockRecord;
  readonly stats: fs.BigIntStats;
}

/** Names the set of processes that this one can see: one container's, since one boot. */
function pidScope(): string | undefined {
  try {
    if (process.platform !== 'linux') return hostname();
    if (fs.readlinkSync('/proc/self') !== `${process.pid}`) return undefined;
    const boot = fs.readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return `${boot} ${fs.readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return undefined;
  }
}

/** What this process writes into a lock file that it has open. */
export function describeOwner(fd: number, url: string | undefined): string {
  const inode = `${fs.fstatSync(fd, { bigint: true }).ino}`;
  const mayLeak = 'bun' in process.versions && !isMainThread;
  const record: LockRecord = { pid: process.pid, url, pidScope: pidScope(), inode, mayLeak };
  return `${JSON.stringify(record)}\n`;
}

/** Resolves to the owner of a lock file, or to undefined if that has ended. It may take a whole lease. */
export async function findLiveOwner(path: string): Promise<LockOwner | undefined> {
  const first = inspect(path);
  for (let seen = first, waitedMs = 0; first && seen && waitedMs < LEASE_MS; waitedMs += POLL_MS) {
    const isAlive = isHeldOpen(path, seen);
    if (isAlive === false) break;
    if (isAlive || seen.stats.mtimeNs !== first.stats.mtimeNs) return seen.record;
    await delay(POLL_MS);
    seen = inspect(path);
  }
  return undefined;
}

function inspect(path: string): Sighting | undefined {
  // Reading comes first, since opening a file is what makes NFS fetch its times anew.
  const record = readRecord(path);
  const stats = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && { record, stats };
}

function readRecord(path: string): LockRecord {
  try {
    return { ...JSON.parse(fs.readFileSync(path, 'utf8')) };
  } catch {
    return {};
  }
}

/** Whether the owner still has this very file open. Undefined where the system does not tell. */
function isHeldOpen(path: string, { record, stats }: Sighting): boolean | undefined {
  const { pid } = record;
  if (!pid || record.pidScope === undefined || record.pidScope !== pidScope()) return undefined;
  if (record.inode !== `${stats.ino}`) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'ESRCH' ? false : undefined;
  }
  try {
    // The process may be another that got the same ID, or the server may have run on a thread that has ended.
    const links = fs.readdirSync(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`);
    const isOpen = links.some((link) => leadsTo(link, basename(path), stats));
    return isOpen && record.mayLeak ? undefined : isOpen;
  } catch {
    return undefined;
  }
}

function leadsTo(link: string, name: string, stats: fs.BigIntStats): boolean {
  try {
    return fs.readlinkSync(link).endsWith(name) && isSameFile(fs.statSync(link, { bigint: true }), stats);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return false;
    throw error;
  }
}
