// The language of the lessons that are made of commands:
//
//     SET a 1              a command, as in redis-cli
//     A> GET a             on the server with that name
//     20 SET key:$n $page  20 times, with $n counting from 1; a stage may have other variables
//     !crash A             an action of the stage
//     # a comment
import { toByteString } from '../../src/protocol/bytes.ts';
import { parseLine } from '../../src/remote/typed-command.ts';

export type ScriptLine =
  { readonly kind: 'action'; readonly text: string; readonly words: readonly string[] } | CommandLine;

export interface CommandLine {
  readonly kind: 'command';
  /** As it was typed, without the server's name. */
  readonly text: string;
  readonly target: string | undefined;
  /** In latin1, one character a byte. */
  readonly words: readonly string[];
  readonly repeat: number;
}

const MAX_REPEAT = 10_000;

/** Reads all of a script first, so that a mistake in its last line does not leave it half run. */
export function parseScript(script: string): ScriptLine[] {
  return script.split('\n').flatMap((untrimmed, index): ScriptLine[] => {
    const line = untrimmed.trim();
    if (line === '' || line.startsWith('#')) return [];
    if (line.startsWith('!')) return [{ kind: 'action', text: line, words: line.slice(1).trim().split(/\s+/) }];
    const [, target, text] = /^(?:(\w+)>\s*)?(.*)$/s.exec(line) as RegExpExecArray;
    const typed = parseLine(toByteString(text));
    if (!typed) throw new Error(`Line ${index + 1} has unbalanced quotes`);
    if (typed.words.length === 0) throw new Error(`Line ${index + 1} has no command`);
    if (typed.repeat > MAX_REPEAT) throw new Error(`Line ${index + 1} repeats more than ${MAX_REPEAT} times`);
    return [{ kind: 'command', text, target, ...typed }];
  });
}

/** A `$` that starts no known name stays, since JSON paths and stream IDs use it too. */
export function expand(word: string, variables: ReadonlyMap<string, string>): string {
  return word.replace(/\$(\w+(?:\.(?:id|port)\b)?)/g, (whole, name: string) => variables.get(name) ?? whole);
}

/** For the actions that take a time. */
export function toMs(seconds: string | undefined): number {
  if (!/^\d{1,9}(\.\d+)?$/.test(seconds ?? ''))
    throw new Error(`Expected a number of seconds, not ${seconds ?? 'nothing'}`);
  return Math.round(Number(seconds) * 1000);
}
