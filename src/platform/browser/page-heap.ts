import type { HeapGauge } from '../../engine/host.ts';
import { unmeasuredHeap } from '../../engine/memory/heap-budget.ts';

/** Only Chromium tells its heap's limit, and only to a page. */
const { memory } = performance as { memory?: { readonly jsHeapSizeLimit: number } };

/** Chromium's figure for what is in use counts ArrayBuffers too, and so the whole dataset, which makes it useless. */
export const pageHeap: HeapGauge = unmeasuredHeap(memory?.jsHeapSizeLimit ?? 2 ** 30);
