import { expect, test } from 'vitest';
import { HEAP_FULL, HeapBudget } from './heap-budget.ts';

const MB = 2 ** 20;

function budgetOf({ used = 0, garbage = 0, canCollect = false, mayRefuse = true } = {}) {
  const heap = { used: used * MB, noted: 0, collections: 0 };
  const collect = () => {
    heap.collections++;
    heap.used = (used - garbage) * MB;
  };
  const gauge = {
    limitBytes: 100 * MB,
    usedBytes: () => heap.used,
    noteGarbage(bytes: number) {
      heap.noted += bytes;
    },
    collect: canCollect ? collect : undefined,
  };
  return { heap, budget: new HeapBudget(gauge, () => mayRefuse) };
}

test('lasting objects may take half of the heap, and releasing them makes room', () => {
  const { budget } = budgetOf();
  budget.claim(50 * MB);
  expect(() => budget.claim(1)).toThrow(HEAP_FULL);
  budget.release(MB);
  budget.claim(MB);
  expect(budget.claimedBytes).toBe(50 * MB);
});

test("the application's objects count, but small needs are met however many it has", () => {
  const { budget } = budgetOf({ used: 80 });
  budget.claim(1000);
  budget.borrow(MB);
  expect(() => budget.claim(5 * MB)).toThrow(HEAP_FULL);
  expect(() => budget.borrow(5 * MB)).toThrow(HEAP_FULL);
});

test('a loop is refused when the heap really fills, whatever sizes it announces', () => {
  const { heap, budget } = budgetOf();
  expect(() => {
    for (; heap.used < 100 * MB; heap.used += 1000) budget.borrow(100);
  }).toThrow(HEAP_FULL);
  expect(Math.round(heap.used / MB / 10)).toBe(8);
  budget.commandEnded();
  expect(heap.noted).toBeGreaterThan(70 * MB);
});

test('garbage is collected before a refusal where the host may, and once only for a run of refused claims', () => {
  budgetOf({ used: 80, garbage: 60, canCollect: true }).budget.borrow(20 * MB);
  const { heap, budget } = budgetOf({ used: 80, canCollect: true });
  for (let i = 0; i < 10; i++) expect(budget.canClaim(MB)).toBe(false);
  expect(heap.collections).toBe(1);
});

test('a loader or a master is never refused', () => {
  const { budget } = budgetOf({ used: 80, mayRefuse: false });
  budget.borrow(60 * MB);
  budget.claim(60 * MB);
  expect(budget.claimedBytes).toBe(60 * MB);
});
