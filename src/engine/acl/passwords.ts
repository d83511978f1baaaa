import { sha256Hex } from '#runtime/hashes';
import { RuleError } from './rule-error.ts';

/** SHA-256 in hexadecimal: the only form in which a user's password is kept. */
export function hashPassword(password: string): string {
  return sha256Hex(password);
}

/** The hash that a rule names: by its password after `>` or `<`, or as it is after `#` or `!`. */
export function hashIn(rule: string): string {
  const text = rule.slice(1);
  if (rule[0] === '>' || rule[0] === '<') return hashPassword(text);
  if (/^[0-9a-f]{64}$/.test(text)) return text;
  throw new RuleError(
    'The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters',
  );
}

/** Takes the same time whichever hash matches, and however much of one does. */
export function includesHash(hashes: Iterable<string>, candidate: string): boolean {
  let matches = 0;
  for (const hash of hashes) {
    let difference = 0;
    for (let i = 0; i < hash.length; i++) difference |= hash.charCodeAt(i) ^ candidate.charCodeAt(i);
    matches += Number(difference === 0);
  }
  return matches > 0;
}
