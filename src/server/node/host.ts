import { LimitedPages } from '../../platform/limited-pages.ts';
import { SystemDisk } from '../../platform/system-disk.ts';
import { systemHeap } from '../../platform/system-heap.ts';
import { systemPrograms } from '../../platform/system-programs.ts';
import { systemServices } from '../../platform/system-services.ts';
import type { Host } from '../host.ts';
import { Network } from '../network.ts';
import { refuseTlsLimits } from './deno-tls.ts';
import { startDialer } from './dialing.ts';
import { fitClientsToOpenFiles } from './open-files.ts';

/** Node, Bun or Deno, as a guest uses it. */
export function createHost(): Host {
  const services = systemServices();
  return {
    ...services,
    programs: systemPrograms,
    pages: new LimitedPages(),
    heapGauge: systemHeap,
    hasSockets: true,
    openDisk: async () => new SystemDisk(),
    createDisk: () => new SystemDisk(),
    start(loop, config) {
      if (process.versions.deno) refuseTlsLimits(config);
      startDialer(services.dialer, loop, config);
    },
    createNetwork(engine, loop) {
      fitClientsToOpenFiles(engine);
      return new Network(engine.config, loop, engine);
    },
  };
}
