import {
  ArgumentFault,
  Fault,
  LuaError,
  messagePrefix,
  OperationFault,
  OutOfMemory,
  type Position,
} from '../errors.ts';
import { type LuaHeap, MAX_STRING_BYTES, requireRoom, useHeap } from '../heap.ts';
import { Table } from '../table.ts';
import { Layouts } from '../table-builder.ts';
import { type LuaFunction, NO_VALUES, type Outcome, SUSPENDED, type Suspended, type Value } from '../values.ts';
import type { Frame } from './frame.ts';
import type { Site } from './site.ts';
import { STACK_WORDS, Thread } from './thread.ts';

/** How much work passes between two polls. A unit is a few simple operations. */
const FUEL_PER_POLL = 20_000;
const BYTES_PER_POLL = 2 ** 20;
const BYTES_PER_FUEL = 64;

export interface LuaHost {
  readonly heap: LuaHeap;
  /** Asked regularly while a script runs. If it agrees, `start` or `proceed` returns SUSPENDED. */
  shouldPause(): boolean;
  /** What `os.clock` returns. */
  clockSeconds(): number;
}

/** The outermost frame of a script. */
class Entry implements Frame {
  readonly #main: LuaFunction;
  readonly #args: readonly Value[] | undefined;

  constructor(main: LuaFunction, args: readonly Value[] | undefined) {
    this.#main = main;
    this.#args = args;
  }

  resume(): Outcome {
    return this.#args ? this.#main.run(...this.#args) : this.#main.run();
  }
}

/** One Lua universe, which runs one script at a time. */
export class LuaState {
  readonly globals = new Table();
  readonly stringMetatable = new Table();
  readonly mainThread = new Thread(this.globals);
  thread = this.mainThread;

  /** Work left until the next poll. */
  fuel = FUEL_PER_POLL;
  /** Words of JavaScript stack left. */
  stackRoom = STACK_WORDS;
  /** How many calls from native code into Lua are in progress. */
  nativeDepth = 0;
  /** The call or slow operation that began last, or undefined in a native function called by another. */
  site: Site | undefined = undefined;

  /** Why the stack is being suspended: for the host, for a coroutine's resumer, or only to have it on the heap. */
  reason: 'pause' | 'yield' | 'stack' = 'stack';
  /** The frames that the suspension in progress has left so far, innermost first. */
  readonly unwound: Frame[] = [];

  /** Whether any script has given a function other globals. */
  hasSetEnvironments = false;

  readonly host: LuaHost;
  readonly layouts = new Layouts();
  #unpolledBytes = 0;
  #polledWork = FUEL_PER_POLL;

  constructor(host: LuaHost) {
    this.host = host;
  }

  /** Grows with the work done, in units of fuel. A poll counts for much, since it may have paused the script. */
  get work(): number {
    return this.#polledWork - this.fuel;
  }

  /** Runs a script, and returns its results or SUSPENDED if it has paused, or throws a LuaError. */
  start(main: LuaFunction, args?: readonly Value[]): Outcome {
    this.mainThread.globals = this.globals;
    this.nativeDepth = 1;
    this.site = undefined;
    return this.proceed(new Entry(main, args));
  }

  /** Goes on with a paused script, with the same outcomes as `start`. */
  proceed(innermost = this.mainThread.frames.pop()): Outcome {
    this.stackRoom = STACK_WORDS;
    const outerHeap = useHeap(this.host.heap);
    try {
      return this.mainThread.proceed(this, NO_VALUES, innermost);
    } catch (thrown) {
      this.abandon();
      throw thrown instanceof OutOfMemory ? new LuaError('not enough memory', this.site) : thrown;
    } finally {
      useHeap(outerHeap);
    }
  }

  /** Where a paused script is. */
  get position(): Position | undefined {
    return this.thread.frames.findLast(({ level }) => level?.position)?.level?.position ?? this.site;
  }

  /** Ends a paused script. None of its code runs again, so it has no way to object. */
  abandon(): void {
    for (let thread: Thread | undefined = this.thread; thread; thread = thread.resumer) {
      thread.frames.length = 0;
      thread.status = 'dead';
    }
    this.thread = this.mainThread;
    this.unwound.length = 0;
  }

  /** Called when fuel or stack has run out. Returns whether the caller must suspend. */
  poll(): boolean {
    if (this.fuel < 0) {
      // Before refuelling, so that after a refusal the next script is checked before it can add anything.
      requireRoom(this.host.heap, 0);
      this.#polledWork += 2 * FUEL_PER_POLL - this.fuel;
      this.fuel = FUEL_PER_POLL;
      this.reason = 'pause';
      if (this.host.shouldPause()) return true;
    }
    this.reason = 'stack';
    return this.stackRoom < 0;
  }

  /** Counts a native function's work. Returns whether it must suspend. */
  spend(fuel: number): boolean {
    this.fuel -= fuel;
    return this.fuel < 0 && this.poll();
  }

  /** Counts bytes that are about to be allocated or scanned, which brings the next poll nearer. */
  charge(bytes: number): void {
    this.#unpolledBytes += bytes;
    this.fuel -= (bytes / BYTES_PER_FUEL) | 0;
    if (this.#unpolledBytes < BYTES_PER_POLL) return;
    this.#unpolledBytes = 0;
    this.fuel = Math.min(this.fuel, -1);
    requireRoom(this.host.heap, bytes);
  }

  /** Charges for a string that is about to be made, or for the part of it that is new. */
  chargeString(length: number, added = length): void {
    if (length > MAX_STRING_BYTES) throw new OutOfMemory();
    this.charge(added);
  }

  /** What a native function returns to pause the script, whether or not the host was asked. */
  pause(frame: Frame): Suspended {
    this.reason = 'pause';
    return this.suspend(frame);
  }

  /** Leaves a frame of the suspension in progress. */
  suspend(frame: Frame): Suspended {
    this.unwound.push(frame);
    return SUSPENDED;
  }

  /** The error that a script sees for something thrown. What no script may catch is thrown again. */
  toError(thrown: unknown): LuaError {
    if (thrown instanceof LuaError) return thrown;
    // V8's own limits, such as the length of a string.
    if (thrown instanceof RangeError) throw new OutOfMemory();
    if (!(thrown instanceof Fault)) throw thrown;
    const { site } = this;
    const message = thrown instanceof ArgumentFault ? describeArgument(thrown, site) : thrown.message;
    const positioned = site && !(thrown instanceof OperationFault && site.kind !== 'operation');
    return new LuaError(positioned ? messagePrefix(site) + message : message, site);
  }
}

function describeArgument({ index, message }: ArgumentFault, site: Site | undefined): string {
  const origin = site?.kind === 'operation' ? undefined : site?.origins[0];
  const name = origin?.name ?? '?';
  if (origin?.kind !== 'method') return `bad argument #${index + 1} to '${name}' (${message})`;
  return index === 0
    ? `calling '${name}' on bad self (${message})`
    : `bad argument #${index} to '${name}' (${message})`;
}
