import type { RespValue } from '../../protocol/reply-parser.ts';
import { splitWords } from '../../protocol/words.ts';

export interface MonitorLine {
  readonly atMs: number;
  readonly db: number;
  readonly client: string;
  readonly words: string[];
}

/** Undefined for a reply that reports no command, as MONITOR's own OK. */
export function parseMonitorLine({ value }: RespValue): MonitorLine | undefined {
  const [, seconds, db, client, rest] = /^([\d.]+) \[(\d+) (.*?)\] (".*)$/s.exec(String(value)) ?? [];
  const words = rest === undefined ? undefined : splitWords(rest);
  return words && { atMs: 1000 * Number(seconds), db: Number(db), client, words };
}
