import { hostFiles } from '#host/files';
import { PROCESS } from '#runtime/process';
import type { Config } from '../engine/config/config.ts';
import { atPlace } from '../engine/config/directive.ts';
import { ConfigError } from '../engine/config/setting-types.ts';
import type { Log, LogLevel } from '../engine/host.ts';
import { replicaof } from '../replication/settings.ts';
import { inDirectory } from './directory.ts';
import { logfile, loglevel } from './process-settings.ts';

/** Takes one whole line of the log, without its ending. */
export type LogSink = (line: string) => void;

const LEVELS = ['debug', 'verbose', 'notice', 'warning', 'nothing'];
const MARKS: Record<LogLevel, string> = { debug: '.', verbose: '-', notice: '*', warning: '#' };
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const MAX_MESSAGE_CHARS = 4096;

/** Logs in Redis's format: to `logfile` if there is one, and otherwise to `sink`. */
export function createLog(config: Config, sink: LogSink | undefined, isSentinel = false): Log {
  const write = config.of(logfile).value === '' ? sink : openLogFile(config);
  const threshold = config.of(loglevel);
  return (level, message) => {
    if (LEVELS.indexOf(level) < LEVELS.indexOf(threshold.value)) return;
    const role = isSentinel ? 'X' : config.of(replicaof)?.value ? 'S' : 'M';
    write?.(formatLogLine(new Date(), role, level, message));
  };
}

function formatLogLine(time: Date, role: string, level: LogLevel, message: string): string {
  const pad = (value: number, width = 2): string => String(value).padStart(width, '0');
  const day = `${pad(time.getDate())} ${MONTHS[time.getMonth()]} ${time.getFullYear()}`;
  const clock = `${pad(time.getHours())}:${pad(time.getMinutes())}:${pad(time.getSeconds())}.${pad(time.getMilliseconds(), 3)}`;
  // A message may quote a client, who must not be able to start a line or to steer a terminal.
  const text = message
    .slice(0, MAX_MESSAGE_CHARS)
    .replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
  return `${PROCESS.id}:${role} ${day} ${clock} ${MARKS[level]} ${text}`;
}

/** The file is opened for each line, so that it can be rotated without telling the server. */
function openLogFile(config: Config): LogSink {
  const { value, place } = config.of(logfile);
  const file = inDirectory(config, value);
  atPlace(place, () => {
    try {
      hostFiles.append(file, '');
    } catch (error) {
      throw new ConfigError(`Can't open the log file: ${(error as Error).message}`);
    }
  });
  return (line) => {
    try {
      hostFiles.append(file, `${line}\n`);
    } catch {
      // There is nowhere left to report it, and a full disk must not stop the server.
    }
  };
}
