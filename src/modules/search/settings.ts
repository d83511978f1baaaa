import { INT32_MAX } from '../../engine/config/core-settings.ts';
import { setting } from '../../engine/config/setting.ts';
import { integer, oneOf } from '../../engine/config/setting-types.ts';

export const defaultDialect = setting({
  name: 'search-default-dialect',
  summary: 'The dialect of a query that names none.',
  type: integer(1, 4),
  default: 1,
});

export const timeout = setting({
  name: 'search-timeout',
  summary: 'The milliseconds after which a query fails, unless it has its own TIMEOUT. 0 is no limit.',
  type: integer(0, INT32_MAX),
  default: 5000,
});

export const onTimeout = setting({
  name: 'search-on-timeout',
  summary: 'A query that runs out of time always fails, and never returns a part of its results.',
  type: oneOf('fail'),
  default: 'fail',
});

export const maxExpansions = setting({
  name: 'search-max-prefix-expansions',
  summary: 'A query fails if one of its prefixes, suffixes, wildcards or fuzzy terms stands for more words than this.',
  type: integer(1, INT32_MAX),
  default: 10_000,
});

export const minPrefix = setting({
  name: 'search-min-prefix',
  summary: 'A prefix or suffix with fewer bytes than this matches nothing.',
  type: integer(1, INT32_MAX),
  default: 2,
});

export const maxSearchResults = setting({
  name: 'search-max-search-results',
  summary: 'The furthest result that the LIMIT of FT.SEARCH may ask for.',
  type: integer(0, INT32_MAX),
  default: 1_000_000,
});

export const maxAggregateResults = setting({
  name: 'search-max-aggregate-results',
  summary: 'The furthest row that a LIMIT of FT.AGGREGATE may ask for.',
  type: integer(0, INT32_MAX),
  default: INT32_MAX,
});

export const cursorMaxIdle = setting({
  name: 'search-cursor-max-idle',
  summary: 'The most milliseconds for which an unread cursor of FT.AGGREGATE is kept.',
  type: integer(1, INT32_MAX),
  default: 300_000,
});

export const indexCursorLimit = setting({
  name: 'search-index-cursor-limit',
  summary: 'How many cursors one index may have.',
  type: integer(0, INT32_MAX),
  default: 128,
});

/** By the names that FT.CONFIG has for them. */
export const SEARCH_SETTINGS = {
  DEFAULT_DIALECT: defaultDialect,
  TIMEOUT: timeout,
  ON_TIMEOUT: onTimeout,
  MAXEXPANSIONS: maxExpansions,
  MAXPREFIXEXPANSIONS: maxExpansions,
  MINPREFIX: minPrefix,
  MAXSEARCHRESULTS: maxSearchResults,
  MAXAGGREGATERESULTS: maxAggregateResults,
  CURSOR_MAX_IDLE: cursorMaxIdle,
  INDEX_CURSOR_LIMIT: indexCursorLimit,
};
