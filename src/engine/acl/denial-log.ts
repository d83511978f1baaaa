import type { Denial } from './selector.ts';

export type DenialReason = Denial['reason'] | 'auth';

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

/** Recent refusals, for ACL LOG, and their totals, for INFO. */
export class DenialLog {
  maxLength = 0;
  readonly totals: Record<DenialReason, number> = { auth: 0, command: 0, key: 0, channel: 0 };
  /** Oldest first. */
  readonly entries: LogEntry[] = [];
  #nextId = 0;

  add(incident: Incident, clientInfo: string, nowMs: number): void {
    const { entries } = this;
    this.totals[incident.reason]++;
    const earlier = entries
      .slice(-GROUPED_ENTRIES)
      .findLast((entry) => isSame(entry, incident) && Math.abs(nowMs - entry.updatedAtMs) <= GROUPING_MS);
    if (earlier) entries.splice(entries.lastIndexOf(earlier), 1);
    const entry = earlier ?? { ...incident, id: this.#nextId++, createdAtMs: nowMs, count: 0 };
    entries.push({ ...entry, count: entry.count + 1, updatedAtMs: nowMs, clientInfo });
    while (entries.length > this.maxLength) entries.shift();
  }

  readonly resetTotals = (): void => {
    Object.assign(this.totals, { auth: 0, command: 0, key: 0, channel: 0 });
  };
}

function isSame(a: Incident, b: Incident): boolean {
  return a.reason === b.reason && a.context === b.context && a.object === b.object && a.username === b.username;
}
