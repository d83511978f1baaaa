import { ProcessLimits } from './process-limits.ts';
import { SystemPages } from './system-pages.ts';

const RESERVE_BYTES = 128 * 1024 * 1024;
/** More than any page and the reserve together. */
const IMPOSSIBLE_BYTES = 2 ** 32;

/** Pages that leave a reserve below the process's `ulimit`, since Node ends if it is itself refused memory. */
export class LimitedPages extends SystemPages {
  readonly #limits = new ProcessLimits();
  #hasReleased = false;

  override acquire(bytes: number): Uint8Array | undefined {
    const fits = (): boolean => this.#limits.spareBytes() >= bytes + RESERVE_BYTES;
    if (fits()) return super.acquire(bytes);
    if (!this.#hasReleased) return undefined;
    // Released pages may be what is missing, and V8 collects them before it fails a request.
    this.#hasReleased = false;
    super.acquire(IMPOSSIBLE_BYTES);
    return fits() ? super.acquire(bytes) : undefined;
  }

  override release(_page: Uint8Array): void {
    this.#hasReleased = true;
  }
}
