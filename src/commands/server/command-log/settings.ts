import { INT32_MAX } from '../../../engine/config/core-settings.ts';
import { type SettingSpec, setting } from '../../../engine/config/setting.ts';
import { integer } from '../../../engine/config/setting-types.ts';
import { INT64_MAX } from '../../../protocol/integer.ts';

export const slowerThan = setting({
  name: 'slowlog-log-slower-than',
  aliases: ['commandlog-execution-slower-than'],
  summary: 'SLOWLOG records commands that take at least this many microseconds. -1 records none.',
  type: integer(-1, INT64_MAX),
  default: 10_000,
});

export const slowMaxLen = setting({
  name: 'slowlog-max-len',
  aliases: ['commandlog-slow-execution-max-len'],
  summary: 'How many commands SLOWLOG remembers.',
  type: integer(0, INT64_MAX),
  default: 128,
});

export const entryMaxArgc = setting({
  name: 'slowlog-entry-max-argc',
  summary: "How many of a command's arguments SLOWLOG and COMMANDLOG keep.",
  type: integer(2, INT32_MAX),
  default: 32,
});

export const entryMaxStringLen = setting({
  name: 'slowlog-entry-max-string-len',
  summary: 'How many bytes of each argument SLOWLOG and COMMANDLOG keep.',
  type: integer(1, INT64_MAX),
  default: 128,
});

function largerThan(what: string): SettingSpec<number> {
  return setting({
    name: `commandlog-${what}-larger-than`,
    summary: `COMMANDLOG records a ${what} of at least this many bytes. -1 records none.`,
    type: integer(-1, INT64_MAX),
    default: 1024 * 1024,
  });
}

function maxLen(what: string): SettingSpec<number> {
  return setting({
    name: `commandlog-large-${what}-max-len`,
    summary: `How many commands with a large ${what} COMMANDLOG remembers.`,
    type: integer(0, INT64_MAX),
    default: 128,
  });
}

export const requestLargerThan = largerThan('request');
export const requestMaxLen = maxLen('request');
export const replyLargerThan = largerThan('reply');
export const replyMaxLen = maxLen('reply');
