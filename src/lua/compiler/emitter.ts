import { type LuaHeap, requireRoom } from '../heap.ts';
import type { Site } from '../runtime/site.ts';
import { Field, intern } from '../table.ts';

/** Where a suspended function goes on, and what it does with the results that it waited for. */
export interface ResumePoint {
  readonly site: Site | undefined;
  readonly register: number | undefined;
  readonly keepsAll: boolean;
}

const STATEMENTS_PER_FUEL = 4;
const LINES_PER_HEAP_CHECK = 1024;
/** What V8 needs on its heap for each character of JavaScript that it compiles, roughly. */
export const HEAP_BYTES_PER_CHAR = 8;

/**
 * Collects the JavaScript of one function, in one of two forms. The direct form is structured code that V8
 * optimizes well. The resuming form has the same statements in one `switch`, so that it can start at any of them.
 *
 * Only numbers and this compiler's own words are ever written: a script's names and strings stay in `constants`.
 */
export class Emitter {
  readonly constants: unknown[] = [];
  /** By label. */
  readonly resumePoints = new Map<number, ResumePoint>();
  registerCount = 0;
  /** One past the highest register named since this was last lowered. */
  touched = 0;
  readonly #resuming: boolean;
  readonly #lines: string[] = [];
  readonly #strings = new Map<string, string>();
  readonly #fields = new Map<string, string>();
  readonly #heap: LuaHeap;
  #labels = 0;
  #writtenChars = 0;

  constructor(resuming: boolean, heap: LuaHeap) {
    this.#heap = heap;
    this.#resuming = resuming;
  }

  get text(): string {
    return this.#lines.join('\n');
  }

  /** The fuel for one pass through everything written so far. */
  get fuel(): number {
    return Math.ceil((this.#lines.length + 1) / STATEMENTS_PER_FUEL);
  }

  write(code: string): void {
    this.#writtenChars += code.length;
    if (this.#lines.push(code) % LINES_PER_HEAP_CHECK === 0)
      requireRoom(this.#heap, this.#writtenChars * HEAP_BYTES_PER_CHAR);
  }

  register(number: number): string {
    this.touched = Math.max(this.touched, number + 1);
    this.registerCount = Math.max(this.registerCount, this.touched);
    return `r${number}`;
  }

  constant(value: unknown): string {
    return `k${this.constants.push(value) - 1}`;
  }

  string(text: string): string {
    return this.#shared(this.#strings, text, () => intern(text));
  }

  field(name: string): string {
    return this.#shared(this.#fields, name, () => new Field(intern(name)));
  }

  /** Writes a block. `body` gets the statement that jumps to its end. */
  block(body: (leave: string) => void): void {
    const end = this.#labels++;
    this.write(this.#resuming ? '' : `b${end}:{`);
    body(this.#resuming ? `{at=${end};continue}` : `break b${end};`);
    this.write(this.#resuming ? `case ${end}:` : '}');
  }

  /** Writes an endless loop that polls between passes. `body` gets the statement that leaves it. */
  loop(site: Site, body: (leave: string) => void): void {
    this.block((leave) => {
      const start = this.#labels++;
      const fuelBefore = this.fuel;
      this.write(this.#resuming ? `case ${start}:` : 'for(;;){');
      body(leave);
      this.suspendIf(`(state.fuel-=${this.fuel - fuelBefore + 1})<0&&state.poll()`, { ...NO_RESULTS, site });
      this.write(this.#resuming ? `at=${start};continue;` : '}');
    });
  }

  /** Writes a point where the function suspends if a condition holds. `before` may make it conditional. */
  suspendIf(condition: string, point: ResumePoint = NO_RESULTS, before = ''): void {
    const label = this.#labels++;
    this.resumePoints.set(label, point);
    this.write(`${before}if(${condition}){at=${label};break run}${this.#resuming ? `case ${label}:` : ''}`);
  }

  #shared(known: Map<string, string>, key: string, make: () => unknown): string {
    const name = known.get(key) ?? this.constant(make());
    known.set(key, name);
    return name;
  }
}

const NO_RESULTS: ResumePoint = { site: undefined, register: undefined, keepsAll: false };
