import { basename, resolve } from '#runtime/paths';
import { memoryTextFiles } from '../../platform/browser/memory-disk.ts';
import { DIRECTORY, volumeOf } from '../../platform/browser/volume.ts';
import { encodeUtf8 } from '../../protocol/bytes.ts';
import type { HostFiles } from '../host.ts';

export const hostFiles: HostFiles = {
  requireDirectory: (path) => volumeOf(resolve(path)).requireDirectory(resolve(path)),
  makeDirectory: (path) => volumeOf(resolve(path)).makeDirectory(resolve(path)),
  // A page has no way to put config files there for a pattern to match.
  expand: (directory, pattern) => [resolve(directory, pattern)],
  read: memoryTextFiles.read,
  append(path, text) {
    const volume = volumeOf(path);
    (volume.entries.has(path) ? volume.file(path) : volume.put(path)).append(encodeUtf8(text));
    volume.changed();
  },
  list: (directory) =>
    volumeOf(directory)
      .list(directory)
      .map(([path, entry]) => ({ name: basename(path), sizeBytes: entry === DIRECTORY ? undefined : entry.size })),
  readBytes: async (path) => volumeOf(path).file(path).contents(),
};
