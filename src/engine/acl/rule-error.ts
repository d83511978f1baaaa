/** An ACL rule cannot be applied. The message names only the cause. */
export class RuleError extends Error {
  /** The rule at fault, once known. */
  rule = '';
}

export const BAD_SYNTAX = 'Syntax error';
export const UNKNOWN_NAME = 'Unknown command or category name in ACL';

/** What a name or a pattern cannot hold, since it could not be written to a file as one word. */
export const SEPARATORS = /[\0\t-\r ]/;

/** A rule as an error message may show it: without its password. */
export function redacted(rule: string): string {
  return rule.replace(/(^|[ (])([<>]).*/s, '$1$2(redacted)');
}
