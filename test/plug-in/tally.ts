// A throw-away type, written as a folder of src/modules/ would be: a queue of numbers.
import { step } from '../../src/codec/steps.ts';
import { command } from '../../src/engine/dispatch/command.ts';
import { firstKey } from '../../src/engine/dispatch/key-spec.ts';
import type { Feature } from '../../src/engine/engine.ts';
import type { Walk } from '../../src/structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../src/structures/arena/pointer.ts';
import type { Freezer } from '../../src/structures/freezing/freezer.ts';
import type { Digest } from '../../src/values/digest.ts';
import { moduleForm } from '../../src/values/module-form.ts';
import { Value } from '../../src/values/value.ts';
import type { ValueType } from '../../src/values/value-type.ts';

// The root is | first node | count | last node |, and a node is | next node | number |.
const NEXT = 0;
const NUMBER = 1;
const LAST = 2;

class Tally extends Value {
  declare readonly reads: 'numbers';
  readonly encoding = 'chain';

  get length(): number {
    return this.cell.arena.getInt(this.cell.pointer, NUMBER);
  }

  get isSpent(): boolean {
    return this.length === 0;
  }

  numbers(freezer: Freezer = this.cell.store.stillFreezer): Iterable<number> {
    const root = this.cell.pointer;
    const bytesOf = freezer.allocations(root);
    const wordOf = (node: number, word: number): number => {
      const { block, start } = bytesOf(node as Pointer);
      return block.view.getInt32(start + 4 * word, true);
    };
    return (function* () {
      for (let node = wordOf(root, NEXT); node !== NULL; node = wordOf(node, NEXT)) yield wordOf(node, NUMBER);
    })();
  }

  push(number: number): void {
    const { arena, pointer: root } = this.cell;
    const node = arena.allocateZeroed(8);
    arena.setInt(node, NUMBER, number);
    this.#set(arena.getPointer(root, LAST) || root, NEXT, node);
    this.#set(root, LAST, node);
    this.#set(root, NUMBER, this.length + 1);
  }

  shift(): void {
    const { arena, pointer: root } = this.cell;
    const node = arena.getPointer(root, NEXT);
    this.#set(root, NEXT, arena.getPointer(node, NEXT));
    this.#set(root, NUMBER, this.length - 1);
    arena.watcher?.beforeChangeIn(root, node);
    arena.free(node);
  }

  initialize(): void {
    this.cell.pointer = this.cell.arena.allocateZeroed(12);
  }

  copyTo(target: Tally): void {
    for (const number of this.numbers()) target.push(number);
  }

  addTo(digest: Digest): void {
    for (const number of this.numbers()) digest.mixNumber(number);
  }

  memoryBytes(): number {
    return 16 + 8 * this.length;
  }

  compact(): undefined {
    this.cell.relocate();
    const { arena, pointer: root } = this.cell;
    for (let node = root; arena.getPointer(node, NEXT) !== NULL; arena.setPointer(root, LAST, node))
      node = arena.relocateAt(node, NEXT);
  }

  dispose(steps: number): boolean {
    for (let left = steps; left > 0 && !this.isSpent; left--) this.shift();
    if (!this.isSpent) return false;
    this.cell.arena.free(this.cell.pointer);
    return true;
  }

  #set(node: Pointer, word: number, value: number): void {
    this.cell.arena.watcher?.beforeChangeIn(this.cell.pointer, node);
    this.cell.arena.setInt(node, word, value);
  }
}

function* eachOf(numbers: Iterable<number>, write: (number: number) => void): Walk {
  for (const number of numbers) yield write(number);
}

export const TallyType: ValueType<Tally> = {
  id: 31,
  name: 'tally',
  eventClass: 'd',
  open: (cell) => new Tally(cell),
  rdb: moduleForm<Tally>({
    name: 'tallytype',
    version: 1,
    save(tally, out, freezer) {
      out.integer(tally.length);
      return eachOf(tally.numbers(freezer), (number) => out.integer(number));
    },
    *load(tally, input) {
      for (let left = yield* step(() => input.count()); left > 0; left--) yield () => tally.push(input.count(2 ** 30));
    },
  }),
  rewrite: (tally, out, freezer) => eachOf(tally.numbers(freezer), (number) => out.batch('TALLY.PUSH', number)),
  toPlain: (tally) => [...tally.numbers()],
};

const push = command({
  name: 'tally.push',
  summary: 'Add numbers.',
  since: '8.0.0',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'insert'),
  run({ args, db, reply }) {
    const tally = db.editOrCreate(args.at(1), TallyType);
    for (let i = 2; i < args.count; i++) tally.push(Number(args.int64(i)));
    db.changed(tally, 'tally.push');
    reply.ok();
  },
});

const shift = command({
  ...push,
  name: 'tally.shift',
  summary: 'Remove the first number.',
  arity: 2,
  run({ args, db, reply }) {
    const tally = db.edit(args.at(1), TallyType);
    tally?.shift();
    if (tally) db.changed(tally, 'tally.shift');
    reply.ok();
  },
});

export const tallies: Feature = {
  types: [TallyType],
  install({ commands, modules }) {
    commands.add('generic', [push, shift]);
    modules.push({ name: 'tally', version: 1 });
  },
};
