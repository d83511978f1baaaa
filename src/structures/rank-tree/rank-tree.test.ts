import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slice } from '../../protocol/slice.ts';
import { Arena } from '../arena/arena.ts';
import * as scoredEntry from '../entries/scored-entry.ts';
import { Random } from '../random.ts';
import { Cut } from './cut.ts';
import * as nodes from './nodes.ts';
import { TREE } from './nodes.ts';
import { TreeEditor } from './tree-editor.ts';
import { TreePath } from './tree-path.ts';

/** The entries under a node, after a check of every slot's count, size and first key. */
function entriesUnder(arena, node, level, minCount) {
  const slots = Array.from({ length: nodes.count(arena, node) }, (_, slot) => slot);
  expect(slots.length).toBeGreaterThanOrEqual(minCount);
  const keys = slots.map((slot) => nodes.entryAt(arena, node, slot));
  expect(slots.map((slot) => nodes.scoreAt(arena, node, slot))).toEqual(keys.map((e) => scoredEntry.score(arena, e)));
  if (level === 0) return keys;
  const parts = slots.map((slot) => entriesUnder(arena, nodes.childAt(arena, node, slot), level - 1, nodes.MIN_COUNT));
  expect(parts.map((part, slot) => [keys[slot], nodes.sizeAt(arena, node, slot), part.length])).toEqual(
    parts.map((part) => [part[0], part.length, part.length]),
  );
  return parts.flat();
}

function modelledTree() {
  const arena = new Arena();
  const path = new TreePath(arena);
  const editor = new TreeEditor(arena, path);
  const tree = editor.create();
  const model = [];
  const walk = (direction) =>
    model.map(() => {
      const { entry } = path;
      path.step(direction);
      return entry;
    });
  return {
    model,
    insert(name, score) {
      const entry = scoredEntry.create(arena, Slice.of(name), score);
      editor.insert(tree, entry);
      const after = model.findLastIndex((other) => other.score < score || (other.score === score && other.name < name));
      model.splice(after + 1, 0, { entry, name, score });
    },
    remove(rank) {
      const [{ entry }] = model.splice(rank, 1);
      path.seekEntry(tree, entry);
      expect(path.rank).toBe(rank);
      editor.remove(1);
      arena.free(entry);
    },
    removeRanks(start, count) {
      editor.removeRanks(tree, start, model.splice(start, count).length, (entry) => arena.free(entry));
    },
    check(score) {
      const entries = model.map(({ entry }) => entry);
      const topLevel = arena.getInt(tree, TREE.topLevel);
      expect(entriesUnder(arena, arena.getPointer(tree, TREE.root), topLevel, topLevel && 2)).toEqual(entries);
      path.seekRank(tree, 0);
      expect(walk(1)).toEqual(entries);
      path.step(-1);
      expect(walk(-1).reverse()).toEqual(entries);
      for (const isAfterEqual of [false, true]) {
        const rank = model.filter((other) => other.score < score || (isAfterEqual && other.score === score)).length;
        path.seekCut(tree, new Cut(score, undefined, isAfterEqual));
        expect([path.rank, rank < model.length ? path.entry : undefined]).toEqual([rank, entries[rank]]);
      }
    },
    dispose() {
      for (const { entry } of model) arena.free(entry);
      while (!editor.dispose(tree, 3));
      expect(arena.usedBytes).toBe(0);
    },
  };
}

test.each([
  ['scattered', (random) => random.below(1e6)],
  ['few', (random) => random.below(5)],
  ['rising', (_, serial) => serial],
  ['falling', (_, serial) => -serial],
])('with %s scores it behaves as a sorted array while it grows and shrinks', (_, scoreFor) => {
  const property = fc.property(fc.integer(), (seed) => {
    const random = new Random(seed);
    const tree = modelledTree();
    const { model } = tree;
    let serial = 0;
    for (const length of [2500, 900, 1500, 0, 1200]) {
      while (model.length < length) tree.insert(`${random.below(1000)}:${serial}`, scoreFor(random, serial++));
      for (let step = 0; model.length > length; step++) {
        const rank = random.below(3) === 0 ? 0 : random.below(model.length);
        if (random.below(8) === 0) tree.removeRanks(rank, random.below(80));
        else tree.remove(rank);
        if (step % 64 === 0) tree.check(0);
      }
      tree.check(model[random.below(model.length)]?.score ?? 0);
    }
    tree.dispose();
  });
  fc.assert(property, { seed: 1, numRuns: 2 });
});
