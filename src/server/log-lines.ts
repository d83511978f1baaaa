import { PROCESS } from '#runtime/process';
import type { LogLevel } from '../engine/host.ts';
import type { logFormat, logTimestampFormat } from './process-settings.ts';

export interface LogRecord {
  readonly time: Date;
  readonly role: keyof typeof ROLE_MARKS;
  readonly level: LogLevel;
  /** Without control characters. */
  readonly message: string;
}

const ROLE_MARKS = { primary: 'M', replica: 'S', sentinel: 'X' };
const LEVEL_MARKS: Record<LogLevel, string> = { debug: '.', verbose: '-', notice: '*', warning: '#' };
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

/** 'legacy' is Redis's format, and the others are Valkey's. */
export function formatLogLine(
  { time, role, level, message }: LogRecord,
  format: typeof logFormat.default,
  timeFormat: typeof logTimestampFormat.default,
): string {
  const pid = PROCESS.id;
  const timestamp = formatTime(time, timeFormat);
  if (format === 'legacy') return `${pid}:${ROLE_MARKS[role]} ${timestamp} ${LEVEL_MARKS[level]} ${message}`;
  const levelName = level === 'verbose' ? 'info' : level;
  if (format === 'json') return JSON.stringify({ pid, role, timestamp, level: levelName, message });
  return `pid=${pid} role=${role} timestamp="${timestamp}" level=${levelName} message=${JSON.stringify(message)}`;
}

function formatTime(time: Date, format: typeof logTimestampFormat.default): string {
  if (format === 'milliseconds') return String(time.getTime());
  const pad = (value: number, width = 2): string => String(value).padStart(width, '0');
  const clock = `${pad(time.getHours())}:${pad(time.getMinutes())}:${pad(time.getSeconds())}.${pad(time.getMilliseconds(), 3)}`;
  if (format === 'legacy') return `${pad(time.getDate())} ${MONTHS[time.getMonth()]} ${time.getFullYear()} ${clock}`;
  const minutes = Math.abs(time.getTimezoneOffset());
  const zone = `${time.getTimezoneOffset() > 0 ? '-' : '+'}${pad(Math.floor(minutes / 60))}:${pad(minutes % 60)}`;
  return `${time.getFullYear()}-${pad(time.getMonth() + 1)}-${pad(time.getDate())}T${clock}${zone}`;
}
