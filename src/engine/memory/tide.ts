/** A peak is remembered for between one and two of these. */
const PERIOD_MS = 5000;
/** What has fallen further than this is worth returning at once. */
const MAX_EBB_BYTES = 16 * 1024 * 1024;

/**
 * Follows the size of data that rises and falls by a little, as a job queue's does. Compacting at each low, and taking
 * a page again at each high, would cost a walk and two garbage collections every time.
 */
export class Tide {
  #peakBytes = 0;
  #earlierPeakBytes = 0;
  #periodEndMs = 0;

  /** Takes the data's present size, and returns how much more it has lately been and so is likely to be again. */
  ebbBytes(usedBytes: number): number {
    this.#peakBytes = Math.max(this.#peakBytes, usedBytes);
    const ebbBytes = Math.max(this.#peakBytes, this.#earlierPeakBytes) - usedBytes;
    return ebbBytes <= MAX_EBB_BYTES ? ebbBytes : 0;
  }

  forgetOldPeaks(nowMs: number): void {
    if (nowMs < this.#periodEndMs) return;
    this.#periodEndMs = nowMs + PERIOD_MS;
    this.#earlierPeakBytes = this.#peakBytes;
    this.#peakBytes = 0;
  }
}
