import { readFileSync } from 'node:fs';
import { describeSystemError } from '../../../platform/system-error.ts';
import { BYTE_ORDER_MARK } from '../../../remote/typed-command.ts';

/** `--eval`: the EVAL of a file. A lone comma divides the keys from the arguments. Words are latin1. */
export function evalCommand(path: string, words: readonly string[]): string[] {
  const keyCount = words.includes(',') ? words.indexOf(',') : words.length;
  return ['EVAL', readScript(path), String(keyCount), ...words.filter((_, at) => at !== keyCount)];
}

function readScript(path: string): string {
  try {
    return readFileSync(path, 'latin1').replace(BYTE_ORDER_MARK, '');
  } catch (cause) {
    throw new Error(`Can't open file '${path}': ${describeSystemError(cause)}`, { cause });
  }
}
