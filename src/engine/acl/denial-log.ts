import type { HeapBudget } from '../memory/heap-budget.ts';
import { LOG_HEAP_SHARE } from '../reporting/excerpt.ts';
import type { Denial } from './selector.ts';

export type DenialReason = Denial['reason'] | 'auth' | 'tls-cert';

/** What makes two denials the same. */
export interface Incident {
  readonly reason: DenialReason;
  readonly context: 'toplevel' | 'multi' | 'lua';
  /** The command, key or channel. */
  readonly object: string;
  readonly username: string;
}

export interface LogEntry extends Incident {
  readonly id: number;
  readonly createdAtMs: number;
  readonly updatedAtMs: number;
  readonly count: number;
  readonly clientInfo: string;
}

/** A denial is counted into an entry that is among the newest few, and no older than a minute. */
const GROUPED_ENTRIES = 10;
const GROUPING_MS = 60_000;
const ENTRY_HEAP_BYTES = 256;
const NO_DENIALS = { auth: 0, command: 0, key: 0, channel: 0, 'tls-cert': 0 };

/** Recent refusals, for ACL LOG, and their totals, for INFO. */
export class DenialLog {
  maxLength = 0;
  readonly totals: Record<DenialReason, number> = { ...NO_DENIALS };
  /** Oldest first. */
  readonly entries: LogEntry[] = [];
  readonly #heap: HeapBudget;
  #nextId = 0;
  #heapBytes = 0;

  constructor(heap: HeapBudget) {
    this.#heap = heap;
  }

  add(incident: Incident, clientInfo: string, nowMs: number): void {
    const { entries } = this;
    this.totals[incident.reason]++;
    const earlier = entries
      .slice(-GROUPED_ENTRIES)
      .findLast((entry) => isSame(entry, incident) && Math.abs(nowMs - entry.updatedAtMs) <= GROUPING_MS);
    if (earlier) this.#remove(entries.lastIndexOf(earlier));
    const entry = earlier ?? { ...incident, id: this.#nextId++, createdAtMs: nowMs, count: 0 };
    entries.push({ ...entry, count: entry.count + 1, updatedAtMs: nowMs, clientInfo });
    this.#heapBytes += heapBytesOf(entries[entries.length - 1]);
    while (entries.length > this.maxLength || this.#heapBytes > this.#heap.limitBytes * LOG_HEAP_SHARE) this.#remove(0);
  }

  clear(): void {
    this.entries.length = 0;
    this.#heapBytes = 0;
  }

  readonly resetTotals = (): void => {
    Object.assign(this.totals, NO_DENIALS);
  };

  #remove(index: number): void {
    const [entry] = this.entries.splice(index, 1);
    this.#heapBytes -= heapBytesOf(entry);
  }
}

function heapBytesOf({ object, username, clientInfo }: LogEntry): number {
  return ENTRY_HEAP_BYTES + object.length + username.length + clientInfo.length;
}

function isSame(a: Incident, b: Incident): boolean {
  return a.reason === b.reason && a.context === b.context && a.object === b.object && a.username === b.username;
}
