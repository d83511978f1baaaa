import { createHash, timingSafeEqual } from 'node:crypto';
import { RuleError } from './rule-error.ts';

/** SHA-256 in hexadecimal: the only form in which a user's password is kept. */
export function hashPassword(password: string): string {
  return createHash('sha256').update(password, 'latin1').digest('hex');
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
  const candidateBytes = Buffer.from(candidate);
  let matches = 0;
  for (const hash of hashes) matches += Number(timingSafeEqual(Buffer.from(hash), candidateBytes));
  return matches > 0;
}
