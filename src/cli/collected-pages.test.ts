import { expect, test, vi } from 'vitest';
import { Arena } from '../structures/arena/arena.ts';
import { PAGE_BYTES } from '../structures/arena/pointer.ts';
import { CollectedPages } from './collected-pages.ts';

test('a page that something still holds is taken from it in the end', async () => {
  const pages = new CollectedPages();
  const page = pages.acquire(PAGE_BYTES);
  pages.release(page);
  expect(page.length).toBe(PAGE_BYTES);
  await vi.waitFor(() => expect(page.length).toBe(0), 10_000);
});

test('a block of a released page no longer holds its memory', () => {
  const arena = new Arena(new CollectedPages());
  const pointer = arena.allocate(PAGE_BYTES);
  const block = arena.block(pointer);
  arena.free(pointer);
  arena.trim();
  expect([block.bytes.length, block.view.byteLength]).toEqual([0, 0]);
});
