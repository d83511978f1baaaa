import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import type { TextFiles } from '../engine/host.ts';
import { SystemDisk } from './system-disk.ts';
import { describeSystemError } from './system-error.ts';

const OWNER_ONLY = 0o600;

export function withPlainErrors<T>(work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new Error(describeSystemError(cause), { cause });
  }
}

/** The file keeps its permissions, and a symbolic link to it stays one. */
function replace(path: string, contents: string): void {
  const exists = existsSync(path);
  const target = exists ? realpathSync(path) : path;
  const temporary = `${target}.tmp-${randomUUID()}`;
  try {
    writeFileSync(temporary, contents, { encoding: 'latin1', flag: 'wx', mode: OWNER_ONLY, flush: true });
    if (exists) chmodSync(temporary, statSync(target).mode);
    renameSync(temporary, target);
    new SystemDisk().syncDirectoryNow(dirname(target));
  } finally {
    rmSync(temporary, { force: true });
  }
}

export const systemTextFiles: TextFiles = {
  read: (path) => withPlainErrors(() => readFileSync(path, 'latin1')),
  replace: (path, contents) => withPlainErrors(() => replace(path, contents)),
};
