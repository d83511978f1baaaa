import { accessSync, appendFileSync, constants, mkdirSync, readdirSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { expandPaths } from '../../platform/path-patterns.ts';
import { systemTextFiles, withPlainErrors } from '../../platform/text-files.ts';
import type { HostFiles } from '../host.ts';

export const hostFiles: HostFiles = {
  requireDirectory: (path) => withPlainErrors(() => accessSync(path + sep, constants.X_OK)),
  makeDirectory: (path) => void mkdirSync(path, { recursive: true }),
  expand: expandPaths,
  read: systemTextFiles.read,
  append: (path, text) => withPlainErrors(() => appendFileSync(path, text)),
  list: (directory) =>
    readdirSync(directory).flatMap((name) => {
      // A running server may have removed it since, and its lock is neither a file nor a directory.
      const found = statSync(join(directory, name), { throwIfNoEntry: false });
      return found?.isFile() || found?.isDirectory()
        ? { name, sizeBytes: found.isFile() ? found.size : undefined }
        : [];
    }),
  readBytes: (path) => readFile(path),
};
