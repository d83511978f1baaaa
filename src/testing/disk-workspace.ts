import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UnsyncedDisk, unsyncedTextFiles } from './unsynced-files.ts';
import type { Workspace } from './workspace.ts';

export function createWorkspace(): Workspace {
  const root = mkdtempSync(join(tmpdir(), 'respite-'));
  return {
    root,
    textFiles: unsyncedTextFiles,
    createDisk: () => new UnsyncedDisk(),
    remove: () => rm(root, { recursive: true, force: true }),
  };
}
