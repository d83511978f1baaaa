import { mayHoldSecret } from '../../remote/secret-lines.ts';

const STORAGE_KEY = 'respite.history';
const MAX_LINES = 200;
const MAX_LINE_CHARS = 4096;

/** The lines typed before, oldest first. */
export function loadHistory(): string[] {
  try {
    return localStorage.getItem(STORAGE_KEY)?.split('\n') ?? [];
  } catch {
    // The browser's settings forbid storage.
    return [];
  }
}

export function addToHistory(line: string): void {
  if (mayHoldSecret(line) || line.length > MAX_LINE_CHARS) return;
  const lines = [...loadHistory().filter((each) => each !== line), line].slice(-MAX_LINES);
  try {
    localStorage.setItem(STORAGE_KEY, lines.join('\n'));
  } catch {
    // A console is still of use without its history.
  }
}
