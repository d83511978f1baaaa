import { appendFileSync, chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { mayHoldSecret } from '../../remote/secret-lines.ts';

export const HISTORY_LINES = 1000;
const OWNER_ONLY = 0o600;

/** The lines typed at earlier prompts, in a file that only its owner can read. */
export class History {
  #path: string | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  /** The newest lines first, as readline wants them. */
  load(): string[] {
    let lines: string[] = [];
    this.#withFile((path) => {
      appendFileSync(path, '', { mode: OWNER_ONLY });
      // Naming /dev/null turns history off, and its mode is not ours to change.
      if (!statSync(path).isFile()) return;
      chmodSync(path, OWNER_ONLY);
      const saved = readFileSync(path, 'utf8').split(/\r?\n/).filter(Boolean);
      lines = saved.slice(-HISTORY_LINES);
      if (saved.length > 2 * HISTORY_LINES) writeFileSync(path, `${lines.join('\n')}\n`);
    });
    return lines.reverse();
  }

  add(line: string): void {
    if (!mayHoldSecret(line)) this.#withFile((path) => appendFileSync(path, `${line}\n`, { mode: OWNER_ONLY }));
  }

  /** A prompt is still of use without its history, so a failure is told once and ends only that. */
  #withFile(action: (path: string) => void): void {
    try {
      if (this.#path !== undefined) action(this.#path);
    } catch (error) {
      console.error(`History will not be saved: ${(error as Error).message}`);
      this.#path = undefined;
    }
  }
}
