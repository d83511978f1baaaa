import { MemoryDisk, memoryTextFiles } from '../../platform/browser/memory-disk.ts';
import { mount, unmount, Volume } from '../../platform/browser/volume.ts';
import { toHex } from '../../protocol/bytes.ts';
import type { Workspace } from '../workspace.ts';

export function createWorkspace(): Workspace {
  const root = `/tmp/respite-${toHex(crypto.getRandomValues(new Uint8Array(6)))}`;
  mount(new Volume(root));
  return { root, textFiles: memoryTextFiles, createDisk: () => new MemoryDisk(), remove: async () => unmount(root) };
}
