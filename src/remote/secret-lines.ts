import { toByteString } from '../protocol/bytes.ts';
import { parseLine } from './typed-command.ts';

/** Matched against a command's words, joined by spaces. It errs towards forgetting. */
const SECRET = /^(auth|acl setuser|(hello|migrate) .* auth2?|(config|sentinel) .*(pass|auth)\S*)( |$)/is;

/** Whether a line may hold a password. One that cannot be split may. */
export function mayHoldSecret(line: string): boolean {
  const command = parseLine(toByteString(line));
  return !command || SECRET.test(command.words.join(' '));
}
