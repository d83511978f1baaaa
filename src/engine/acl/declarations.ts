import { hintFor, splitConfig } from '../config/config-text.ts';
import { Profile, type RuleContext } from './profile.ts';
import { RuleError, redacted, SEPARATORS, UNKNOWN_NAME } from './rule-error.ts';

/** The users that a file declares, or what is wrong with it. */
export interface Declarations {
  readonly profiles: ReadonlyMap<string, Profile>;
  readonly errors: readonly string[];
}

/** Reads an ACL file, given as latin1: one `user name rule ...` a line. Its words know no quoting. */
export function parseAclFile(fileName: string, contents: string, context: RuleContext): Declarations {
  const profiles = new Map<string, Profile>();
  const errors: string[] = [];
  for (const [index, { text }] of splitConfig(contents).entries()) {
    const [keyword, name, ...rules] = text.split(/[\t ]+/).filter(Boolean);
    if (keyword === undefined || keyword.startsWith('#')) continue;
    const place = `${fileName}:${index + 1}`;
    const refuse = (error: string): void => void errors.push(error + hintFor(text));
    if (keyword.toLowerCase() !== 'user' || name === undefined) {
      refuse(`${place} should start with user keyword followed by the username.`);
    } else if (SEPARATORS.test(name)) {
      refuse(`${place}: username '${name}' contains invalid characters.`);
    } else if (hintFor(name)) {
      // It would declare a user with rules in its name, and leave the user that was meant as it is.
      refuse(`${place}: invalid username.`);
    } else if (profiles.has(name)) {
      errors.push(`WARNING: Duplicate user '${name}' found on line ${index + 1}.`);
    } else {
      try {
        profiles.set(name, new Profile(context).with(rules, context));
      } catch (error) {
        refuse(`${place}: ${describeFault(error)}.`);
      }
    }
  }
  return { profiles, errors };
}

/** Quotes only a rule that names a command: any other word that is not understood could be part of a password. */
export function describeFault(error: unknown): string {
  if (!(error instanceof RuleError)) throw error;
  if (error.message !== UNKNOWN_NAME) return error.message;
  return `Error in applying operation '${redacted(error.rule)}': ${error.message}`;
}
