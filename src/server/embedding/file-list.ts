import { hostFiles } from '#host/files';
import { join } from '#runtime/paths';
import type { ServerFile } from './api.ts';

/** A server writes into its `dir`, and into the AOF's folder there. */
const DEPTH = 2;

export function listFiles(directory: string, prefix = '', depth = DEPTH): ServerFile[] {
  const entries = hostFiles.list(directory).sort((a, b) => (a.name < b.name ? -1 : 1));
  return entries.flatMap(({ name, sizeBytes }) => {
    const path = join(directory, name);
    if (sizeBytes !== undefined) return { name: prefix + name, sizeBytes, read: () => hostFiles.readBytes(path) };
    return depth > 1 ? listFiles(path, `${prefix}${name}/`, depth - 1) : [];
  });
}
