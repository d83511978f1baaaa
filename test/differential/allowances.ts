import type { Words } from './family.ts';
import { leaves, type View } from './shape.ts';

// Where Redis is no guide. Patterns are matched against a command's words, joined by spaces.

/** Redis 7.4.1 or 8.6.3 gets these wrong. They are never generated. */
const FAULTS_OF_REDIS = [
  // The index wraps around, and an element is set.
  /^lset [^ ]* -?9223372036854775\d+ /is,
  // A negative offset finds members in a skiplist, and rightly none in a listpack.
  /^z\w*range\w* .* limit -/is,
  // The least integer saturates to the greatest.
  /^bitfield .* sat .*set i\d+ [^ ]+ -9223372036854775808/is,
  // Without a source, its key escapes the ACL.
  /^(acl dryrun [^ ]*|command getkeys\w*) pfmerge [^ ]*$/is,
  // A count of keys that the command would refuse is read up to its first non-digit.
  /^(acl dryrun|command getkeys\w*) .* 1\.5 /is,
  // In 8.6, reading one stream's history turns CLAIM off for the streams after it.
  /^xreadgroup .* claim .* streams .* [^ >]+ >$/is,
  // In 8.6, a field that is named twice can fail an assertion, which ends the server.
  /^hsetex .* fields \d+( [^ ]* [^ ]*)* ([^ ]*) [^ ]*( [^ ]* [^ ]*)* \2 /is,
  // A listpack drops the sign of zero and a skiplist keeps it, so the score would depend on a restart.
  /^z(add|incrby) .* -0 /is,
];

/** respite answers these otherwise on purpose. They are never generated. */
const DELIBERATE = [
  // Valkey's form, which Redis refuses.
  /(^| )bitcount [^ ]* [^ ]*$/is,
  // Redis answers twice: with the old value, and with the error for a malformed digest.
  /^set (?=.* get( |$)).* ifd(eq|ne) (?![^ ]{16}( |$))/is,
  // Redis takes NX or XX after a comparison, though not before it.
  /^set .* ifd?(eq|ne) .* [nx]x( |$)/is,
  // A comparison tells of the value, so it needs the right to read.
  /^(acl dryrun|command getkeysandflags) .* ifd?(eq|ne)( |$)/is,
];

/** Redis 7.0 treats these otherwise than 7.4. They are generated only when the reference is 7.4. */
const CHANGED_SINCE_7_0 = [
  // Bad arguments are noticed before a missing key, and before anything takes effect.
  /^bitcount (?![^ ]+( -?\d{1,3} -?\d{1,3}( bit| byte)?)?$)/is,
  /^bitpos (?![^ ]+ [01](( -?\d{1,3}){0,2}|( -?\d{1,3}){2} (bit|byte))$)/is,
  /^hello (?!\d( auth default password)?( setname \w+)?$|\d auth nobody password$)/is,
  // A count that cannot be negated is refused.
  /^(lpos|[hsz]rand\w+|lrem) .*9223372036854775\d+/is,
  // A refused channel's name was cut at NUL.
  /^acl dryrun .*\0/is,
  // A script may ask to block.
  /^eval.* block /is,
  // The arity has changed.
  /(^| )z(rev)?rank [^ ]* [^ ]* /is,
  /^command info z(rev)?rank/is,
  /^command getkeys\w*( [^ ]*)?$/is,
];

/** Texts that were reworded after 7.0, each as a pattern that matches the part that differs. */
const REWORDED_SINCE_7_0 = [/^ERR Unbalanced.*/, /^(This user|User tester) has no permissions/];

export function isComparable(words: Words, modern: boolean): boolean {
  if (words[1]?.includes('unpack(ARGV)') && !isComparable(words.slice(3), modern)) return false;
  const line = words.map((word) => (word.includes(' ') ? word.replaceAll(' ', '_') : word)).join(' ');
  const matches = (pattern: RegExp): boolean => pattern.test(line);
  return !FAULTS_OF_REDIS.some(matches) && !DELIBERATE.some(matches) && (modern || !CHANGED_SINCE_7_0.some(matches));
}

export const hideLegacyWording: View = (shape) => ({
  ...shape,
  text: REWORDED_SINCE_7_0.reduce((text, pattern, at) => text.replace(pattern, `(wording ${at})`), shape.text),
});

/** 7.0 prints scores with 17 digits, and 7.4 in their shortest form. */
export const scoresAsNumbers: View = leaves((shape) =>
  /^-?\d[\d.e+-]*$/.test(shape.text) && shape.type !== 'integer'
    ? { ...shape, text: String(Number(shape.text)) }
    : shape,
);
