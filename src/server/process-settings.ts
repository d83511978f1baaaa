import { setting } from '../engine/config/setting.ts';
import {
  ConfigError,
  integer,
  oneOf,
  path,
  restricted,
  type SettingType,
  text,
  yesNo,
} from '../engine/config/setting-types.ts';

export const loglevel = setting({
  name: 'loglevel',
  summary: 'The least important kind of message that is logged.',
  type: oneOf('debug', 'verbose', 'notice', 'warning', 'nothing'),
  default: 'notice',
});

export const logfile = setting({
  name: 'logfile',
  summary: 'The file that the log is appended to. If empty, the executable logs to standard output.',
  type: path,
  default: '',
  changes: 'never',
});

export const logFormat = setting({
  name: 'log-format',
  summary: "How a line of the log is laid out. legacy is Redis's way.",
  type: oneOf('legacy', 'logfmt', 'json'),
  default: 'legacy',
});

export const logTimestampFormat = setting({
  name: 'log-timestamp-format',
  summary: 'How the log writes a time.',
  type: oneOf('legacy', 'iso8601', 'milliseconds'),
  default: 'legacy',
});

export const syslogEnabled = setting({
  name: 'syslog-enabled',
  summary: "Whether the executable also logs to syslog. It needs the system's `logger` program, and warns without it.",
  type: yesNo,
  default: false,
  changes: 'never',
});

export const syslogIdent = setting({
  name: 'syslog-ident',
  summary: "The server's name in syslog.",
  type: text,
  default: 'redis',
  changes: 'never',
});

export const syslogFacility = setting({
  name: 'syslog-facility',
  summary: 'The facility under which the server logs to syslog.',
  type: oneOf('user', ...Array.from({ length: 8 }, (_, n) => `local${n}`)),
  default: 'local0',
  changes: 'never',
});

export const pidfile = setting({
  name: 'pidfile',
  summary: 'A file that holds the process ID while the executable runs.',
  type: path,
  default: '',
  changes: 'never',
});

export const daemonize = setting({
  name: 'daemonize',
  summary: 'Whether the executable goes on in the background. The command returns once the server is ready.',
  type: yesNo,
  default: false,
  changes: 'never',
});

export const supervised = setting({
  name: 'supervised',
  summary: 'The init system to tell when the server is ready. For systemd, the unit needs NotifyAccess=all.',
  type: oneOf('upstart', 'systemd', 'auto', 'no'),
  default: 'no',
  changes: 'never',
});

export const setProcTitle = setting({
  name: 'set-proc-title',
  summary: 'Whether the executable changes the title that ps shows.',
  type: yesNo,
  default: true,
  changes: 'never',
});

export const TITLE_FIELD = /\{\{|\{(title|listen-addr|server-mode|port|tls-port|unixsocket|config-file)\}/g;

export const procTitleTemplate = setting({
  name: 'proc-title-template',
  summary: 'The title of the process. It may also name {port}, {tls-port}, {unixsocket} and {config-file}.',
  type: restricted(
    text,
    (template) => template.trim() !== '' && !template.replace(TITLE_FIELD, '').includes('{'),
    'template format is invalid or contains unknown variables',
  ),
  default: '{title} {listen-addr} {server-mode}',
});

export const oomScoreAdj = setting({
  name: 'oom-score-adj',
  summary:
    "Whether the executable sets its score for Linux's OOM killer. yes means relative to the score it began with.",
  type: oneOf('no', 'yes', 'relative', 'absolute'),
  default: 'no',
});

const oomScores: SettingType<readonly number[]> = {
  description: 'three integers',
  isMultiWord: true,
  parse(words) {
    if (words.length !== 3) throw new ConfigError('wrong number of arguments');
    if (!words.every((word) => /^-?\d+$/.test(word) && Math.abs(Number(word)) <= 2000))
      throw new ConfigError('Invalid oom-score-adj-values, elements must be between -2000 and 2000.');
    return words.map(Number);
  },
  format: (scores) => scores.join(' '),
};

export const oomScoreAdjValues = setting({
  name: 'oom-score-adj-values',
  summary: 'That score for a master, a replica and a child process. respite has no children.',
  type: oomScores,
  default: [0, 200, 800],
});

export const PROCESS_SETTINGS = [
  loglevel,
  logfile,
  pidfile,
  daemonize,
  supervised,
  setProcTitle,
  procTitleTemplate,
  oomScoreAdj,
  oomScoreAdjValues,
  syslogEnabled,
  syslogIdent,
  syslogFacility,
  logFormat,
  logTimestampFormat,
  setting({
    name: 'server-cpulist',
    aliases: ['server_cpulist'],
    summary: 'Only "" is accepted: start the server under taskset instead.',
    type: restricted(text, (list) => list === '', 'respite does not support pinning itself to CPUs'),
    default: '',
    changes: 'never',
  }),
  setting({
    name: 'socket-mark-id',
    summary: 'Only 0 is accepted: Node cannot mark sockets.',
    type: restricted(integer(0, 2 ** 32 - 1), (mark) => mark === 0, 'respite does not support marking sockets'),
    default: 0,
    changes: 'never',
  }),
  setting({
    name: 'locale-collate',
    summary: 'Strings always compare by their bytes, so only "" and the C locales are accepted.',
    type: restricted(text, (locale) => /^(|POSIX|C|C\.(UTF-8|utf8))$/.test(locale), 'Invalid locale name'),
    default: '',
  }),
];
