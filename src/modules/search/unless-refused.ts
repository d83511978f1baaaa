import { OutOfMemoryError } from '../../structures/arena/arena.ts';

/** Runs work that can be tried again later, and returns false if it was refused memory. */
export function unlessRefused(work: () => void): boolean {
  try {
    work();
    return true;
  } catch (error) {
    if (error instanceof OutOfMemoryError) return false;
    throw error;
  }
}
