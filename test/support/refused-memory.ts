import { expect } from 'vitest';
import { MEMORY_REFUSED } from '../../src/protocol/command-error.ts';
import { splitWords } from '../../src/protocol/words.ts';
import { type Arena, OutOfMemoryError } from '../../src/structures/arena/arena.ts';
import type { Pointer } from '../../src/structures/arena/pointer.ts';
import { CLASS_COUNT, classBytes, MAX_CLASS_BYTES } from '../../src/structures/arena/size-classes.ts';
import { CHUNK_BYTES } from '../../src/structures/arena/span.ts';
import { dataFingerprint } from './fingerprint.ts';
import type { TestClient, TestCommand } from './test-client.ts';
import { type TestServerOptions, testServer } from './test-server.ts';

/** A line as typed into redis-cli, its arguments, or a function that asks the server for them. */
export type CaseCommand = string | TestCommand | ((run: TestClient['run']) => TestCommand);

/** Commands that set a server up, and last the write to be refused memory, which must change something. */
export type WriteCase = readonly CaseCommand[];

/** The memory that a write is given, a little at a time. */
const ROOM_BYTES = 16 * 1024 * 1024;

/** The words that a case's write begins with, such as "xgroup|create" or "set|key". */
export function nameOf(writeCase: WriteCase): string {
  const write = writeCase.at(-1) as CaseCommand;
  const words = typeof write === 'function' ? write(() => '') : typeof write === 'string' ? splitWords(write) : write;
  return (words ?? []).slice(0, 2).join('|').toLowerCase();
}

/** A test server whose system can refuse memory. */
export function tightServer(options: TestServerOptions = {}) {
  let isRefusing = false;
  const pages = { acquire: (bytes: number) => (isRefusing ? undefined : new Uint8Array(bytes)), release() {} };
  const server = testServer({ ...options, pages });
  const { gate } = server.engine.keyspace;
  const { arena } = gate.store;

  /**
   * Runs a write without a free byte, and again and again with a chunk more, so that each of its requests for memory
   * is refused in turn. A refusal must change and propagate nothing. Returns the first reply that is no refusal.
   */
  const runShortOfMemory = (...write: TestCommand): string => {
    const before = dataFingerprint(server.engine);
    const { dirty } = gate;
    let room = arena.allocate(ROOM_BYTES);
    isRefusing = true;
    const ballast = exhaust(arena);
    server.effects();
    try {
      for (let refusals = 0, freeBytes = 0; ; refusals++) {
        const { editCount } = gate;
        const reply = server.raw(...write);
        if (!reply.includes(MEMORY_REFUSED.message)) return reply;
        if (server.effects().length > 0 || gate.dirty !== dirty)
          throw new Error(`applied in part with ${freeBytes} bytes`);
        // Damage would last, so a big value can be spared most comparisons.
        if (gate.editCount !== editCount && refusals % 32 === 0) expect(dataFingerprint(server.engine)).toEqual(before);
        while (gate.reclaimer.step());
        freeBytes += CHUNK_BYTES * (1 + (refusals >> 6));
        arena.free(room);
        room = arena.allocate(ROOM_BYTES - freeBytes);
      }
    } finally {
      isRefusing = false;
      for (const pointer of [room, ...ballast]) arena.free(pointer);
    }
  };
  return { ...server, runShortOfMemory };
}

/** A write that is short of memory must do nothing, or all that it does with ample memory. */
export function expectAllOrNothing(writeCase: WriteCase, options: TestServerOptions = {}): void {
  const tight = tightServer(options);
  const ample = testServer({ ...options, replays: false });
  expect(tight.runShortOfMemory(...setUp(tight, writeCase))).toBe(ample.raw(...setUp(ample, writeCase)));
  expect(ample.effects(), "the effects of the case's write").not.toEqual([]);
  expect(dataFingerprint(tight.engine)).toEqual(dataFingerprint(ample.engine));
}

/**
 * Refuses a write's Nth allocation for each N, whatever was reserved, as if it needed more than it had asked for.
 * It may then be applied in part, but replaying its effects must give exactly the same data.
 */
export function expectEffectsToMatch(writeCase: WriteCase, options: TestServerOptions = {}): void {
  for (let nth = 1; ; nth++) {
    const server = testServer(options);
    const write = setUp(server, writeCase);
    const { arena } = server.engine.keyspace.gate.store;
    const allocate = arena.allocate.bind(arena);
    let count = 0;
    arena.allocate = (bytes) => {
      if (++count === nth) throw new OutOfMemoryError();
      return allocate(bytes);
    };
    server.raw(...write);
    arena.allocate = allocate;
    if (count < nth) return;
  }
}

/** Runs all of a case but its write, and returns that. */
function setUp(server: ReturnType<typeof testServer>, writeCase: WriteCase): TestCommand {
  const spell = (command: CaseCommand): TestCommand =>
    typeof command === 'function' ? command(server.run) : typeof command === 'string' ? [command] : command;
  for (const command of writeCase.slice(0, -1)) expect(server.run(...spell(command))).not.toBeInstanceOf(Error);
  const write = spell(writeCase.at(-1) as CaseCommand);
  server.effects();
  return write;
}

/** Takes every free span, and then every free slot. */
function exhaust(arena: Arena): Pointer[] {
  const taken: Pointer[] = [];
  const takeAll = (bytes: number): void => {
    try {
      for (;;) taken.push(arena.allocate(bytes));
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
    }
  };
  for (let bytes = ROOM_BYTES; bytes > MAX_CLASS_BYTES; bytes /= 2) takeAll(bytes);
  for (let sizeClass = CLASS_COUNT - 1; sizeClass >= 0; sizeClass--) takeAll(classBytes(sizeClass));
  return taken;
}
