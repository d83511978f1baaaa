import type { PageSource } from '../../src/structures/arena/pages.ts';

const spare: Uint8Array[] = [];

/** Arena pages that go from one engine to the next, since getting fresh ones would take most of a short run. */
export const recycledPages: PageSource = {
  acquire(bytes) {
    const index = spare.findIndex((page) => page.length === bytes);
    return index === -1 ? Buffer.alloc(bytes) : spare.splice(index, 1)[0].fill(0);
  },
  release: (page) => void spare.push(page),
};
