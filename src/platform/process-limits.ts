import { readFileSync } from 'node:fs';

/** Each limit on memory, as /proc/self/limits names it, with the field of /proc/self/status that it applies to. */
const MEMORY_LIMITS = [
  ['Max data size', 'VmData:'],
  ['Max address space', 'VmSize:'],
];

/** What `ulimit` allows this process. Only Linux tells it cheaply, so elsewhere nothing seems limited. */
export class ProcessLimits {
  readonly #limits = readOwn('limits');

  get openFiles(): number {
    return numberAfter('Max open files', this.#limits) ?? Infinity;
  }

  /** How much more memory the process may map now. */
  spareBytes(): number {
    let bytes = Infinity;
    for (const [name, field] of MEMORY_LIMITS) {
      const limit = numberAfter(name, this.#limits);
      if (limit !== undefined) bytes = Math.min(bytes, limit - (numberAfter(field, readOwn('status')) ?? 0) * 1024);
    }
    return bytes;
  }
}

function readOwn(name: string): string {
  try {
    return readFileSync(`/proc/self/${name}`, 'latin1');
  } catch {
    return '';
  }
}

function numberAfter(label: string, text: string): number | undefined {
  const digits = new RegExp(`^${label}\\s+(\\d+)`, 'm').exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
