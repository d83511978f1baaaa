/** Only Chromium reports on its heap, and only to a page. */
interface MeasuredPerformance {
  readonly memory?: { readonly usedJSHeapSize: number; readonly jsHeapSizeLimit: number };
}

const ASSUMED_LIMIT_BYTES = 2 ** 30;

export function heapUsage(): { usedBytes: number; limitBytes: number } {
  const { memory } = performance as MeasuredPerformance;
  return { usedBytes: memory?.usedJSHeapSize ?? 0, limitBytes: memory?.jsHeapSizeLimit ?? ASSUMED_LIMIT_BYTES };
}

/** A page cannot ask for a collection. */
export function collectGarbage(): void {}
