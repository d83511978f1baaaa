/** Times are in seconds from the moment that the data is from. */
export interface Period {
  readonly fromSeconds: number;
  readonly toSeconds: number;
  readonly keys: number;
}

export interface ExpiryReport {
  /** All the keys that have an expiry time, of which `overdue` are past it and `later` beyond the histogram. */
  readonly keys: number;
  readonly overdue: number;
  readonly later: number;
  readonly histogram: (Period & { readonly hasAvalanche: boolean })[];
  readonly avalanches: Period[];
}

const SLOT_SECONDS = 10;
const SLOTS_A_MINUTE = 60 / SLOT_SECONDS;
const [HOUR, DAY] = [3600, 86_400];
const HORIZON_SLOTS = (400 * DAY) / SLOT_SECONDS;
const BAR_SECONDS = [10, 30, 60, 300, 900, 1800, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY];
const MAX_BARS = 32;
/** The histogram reaches this share of the keys, so that a few distant ones do not squeeze the rest. */
const SHOWN_SHARE = 0.98;

// An avalanche is a minute with many keys, in number or as a share, and several times as many as those around it.
const MIN_KEYS = 100;
const MIN_SHARE = 0.05;
const ALWAYS_MANY_KEYS = 10_000;
const MIN_SURGE = 4;
const MINUTES_EACH_SIDE = 5;
const MAX_AVALANCHES = 10;

/** Counts expiry times in slots of ten seconds, and finds the minutes in which too many fall. */
export class ExpiryTimes {
  readonly #slots = new Uint32Array(HORIZON_SLOTS);
  #usedSlots = 0;
  #keys = 0;
  #overdue = 0;

  add(remainingMs: number): void {
    this.#keys++;
    const slot = Math.floor(remainingMs / 1000 / SLOT_SECONDS);
    if (slot < 0) this.#overdue++;
    else if (slot < HORIZON_SLOTS) {
      this.#slots[slot]++;
      this.#usedSlots = Math.max(this.#usedSlots, slot + 1);
    }
  }

  report(): ExpiryReport {
    const avalanches = this.#avalanches();
    const spanSeconds = Math.max(this.#shownSlots() * SLOT_SECONDS, ...avalanches.map(({ toSeconds }) => toSeconds));
    const barSeconds = BAR_SECONDS.find((seconds) => seconds * MAX_BARS >= spanSeconds) as number;
    const histogram = Array.from({ length: Math.ceil(spanSeconds / barSeconds) }, (_, bar) => {
      const period = this.#period((bar * barSeconds) / SLOT_SECONDS, ((bar + 1) * barSeconds) / SLOT_SECONDS);
      const overlaps = (other: Period): boolean =>
        other.fromSeconds < period.toSeconds && other.toSeconds > period.fromSeconds;
      return { ...period, hasAvalanche: avalanches.some(overlaps) };
    });
    const later = histogram.reduce((rest, { keys }) => rest - keys, this.#keys - this.#overdue);
    return { keys: this.#keys, overdue: this.#overdue, later, histogram, avalanches };
  }

  #shownSlots(): number {
    let slots = 0;
    for (let left = this.#sum(0, this.#usedSlots) * SHOWN_SHARE; left > 0; slots++) left -= this.#slots[slots];
    return slots;
  }

  #avalanches(): Period[] {
    const manyKeys = Math.max(MIN_KEYS, Math.min(ALWAYS_MANY_KEYS, (this.#keys - this.#overdue) * MIN_SHARE));
    const reach = MINUTES_EACH_SIDE * SLOTS_A_MINUTE;
    const found: Period[] = [];
    for (let start = 0; start < this.#usedSlots; start++) {
      if (this.#slots[start] === 0) continue;
      const end = start + SLOTS_A_MINUTE;
      const keys = this.#sum(start, end);
      if (keys < manyKeys) continue;
      const usualKeys = (this.#sum(start - reach, start) + this.#sum(end, end + reach)) / (2 * MINUTES_EACH_SIDE);
      if (keys >= usualKeys * MIN_SURGE) found.push(this.#core(start, end, usualKeys / SLOTS_A_MINUTE));
    }
    // Of the minutes that overlap, the fullest stands for all.
    const chosen: Period[] = [];
    for (const period of found.sort((a, b) => b.keys - a.keys)) {
      const isApart = chosen.every(
        (other) => other.fromSeconds >= period.toSeconds || other.toSeconds <= period.fromSeconds,
      );
      if (isApart && chosen.length < MAX_AVALANCHES) chosen.push(period);
    }
    return chosen.sort((a, b) => a.fromSeconds - b.fromSeconds);
  }

  /** Leaves out the slots at either end that are hardly fuller than usual. */
  #core(start: number, end: number, usualKeys: number): Period {
    const minute = this.#slots.subarray(start, end);
    const standsOut = (keys: number): boolean => keys > 0 && keys >= usualKeys * MIN_SURGE;
    return this.#period(start + minute.findIndex(standsOut), start + minute.findLastIndex(standsOut) + 1);
  }

  #period(start: number, end: number): Period {
    return { fromSeconds: start * SLOT_SECONDS, toSeconds: end * SLOT_SECONDS, keys: this.#sum(start, end) };
  }

  /** The past counts as being like the present, or a steady flow of short TTLs would look like a surge. */
  #sum(start: number, end: number): number {
    let keys = 0;
    for (let slot = start; slot < Math.min(end, this.#usedSlots); slot++) keys += this.#slots[Math.max(0, slot)];
    return keys;
  }
}
