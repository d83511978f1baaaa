import { resolve } from '#runtime/paths';
import type { Programs } from '../../engine/programs.ts';
import { LoopbackDialer } from '../../platform/browser/loopback.ts';
import { MemoryDisk, memoryTextFiles } from '../../platform/browser/memory-disk.ts';
import { pageHeap } from '../../platform/browser/page-heap.ts';
import { StoredVolume } from '../../platform/browser/stored-volume.ts';
import { mount, unmount } from '../../platform/browser/volume.ts';
import { SystemPages } from '../../platform/system-pages.ts';
import type { Host } from '../host.ts';
import { LoopbackNetwork } from './network.ts';

const NO_PROGRAMS: Programs = {
  isExecutable: () => false,
  start: () => ({ pid: 0, outcome: { exitCode: 2, signal: 0 }, kill() {} }),
};

/** A page or a worker. */
export function createHost(): Host {
  const dialer = new LoopbackDialer();
  let volume: StoredVolume | undefined;
  return {
    dialer,
    textFiles: memoryTextFiles,
    // A page is not told what it has taken.
    usage: { residentBytes: () => 0, heapBytes: () => 0, cpuUs: () => ({ system: 0, user: 0 }) },
    randomBytes: (count) => crypto.getRandomValues(new Uint8Array(count)),
    programs: NO_PROGRAMS,
    pages: new SystemPages(),
    heapGauge: pageHeap,
    hasSockets: false,
    async openDisk(directory) {
      volume = await StoredVolume.open(resolve(directory));
      mount(volume);
      return new MemoryDisk();
    },
    start(loop) {
      dialer.start(loop);
      if (volume) volume.onFailure = loop.onError;
    },
    createNetwork: (engine, loop) => new LoopbackNetwork(engine, loop),
    pendingWrites: () => volume?.saving,
    async close() {
      const closing = volume;
      volume = undefined;
      if (closing) unmount(closing.root);
      await closing?.close();
    },
  };
}
