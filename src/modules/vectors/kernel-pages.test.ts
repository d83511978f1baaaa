import { expect, test, vi } from 'vitest';
import { Random } from '../../structures/random.ts';
import { blobOf } from './blobs.ts';

/** Fills several pages of an arena, searches them, and gives them back. */
async function searchWith(webAssembly) {
  vi.resetModules();
  vi.stubGlobal('WebAssembly', webAssembly);
  const [{ Arena }, { VectorIndex }] = [
    await import('../../structures/arena/arena.ts'),
    await import('./vector-index.ts'),
  ];
  const granted = new Set();
  const arena = new Arena({
    acquire: (bytes) => [...granted.add(Buffer.alloc(bytes))].at(-1),
    release: (page) => expect(granted.delete(page)).toBe(true),
  });
  const shape = { type: 'FLOAT32', metric: 'COSINE', dimensions: 1000 };
  const index = new VectorIndex(arena, shape);
  const random = new Random(1);
  const vector = () =>
    blobOf(
      Array.from({ length: 1000 }, () => random.fraction() - 0.5),
      shape,
    );
  for (let doc = 0; doc < 1500; doc++) index.add(doc, vector());
  const matches = [index.nearest(vector(), 100), index.nearest(vector(), 100)];
  const touchedPages = [...granted].filter((page) => page.subarray(0, 1e6).some(Boolean)).length;
  while (!index.dispose(1000));
  arena.releaseAll();
  vi.unstubAllGlobals();
  expect(granted.size).toBe(0);
  return { matches, touchedPages };
}

test('vectors in pages of WebAssembly memory give the same answers as where it is forbidden', async () => {
  const [simd, plain] = [await searchWith(WebAssembly), await searchWith(undefined)];
  expect([simd.touchedPages, plain.touchedPages]).toEqual([1, 3]);
  for (const [i, { docs, distances }] of simd.matches.entries()) {
    expect(docs).toEqual(plain.matches[i].docs);
    expect([...distances]).toEqual([...plain.matches[i].distances].map((distance) => expect.closeTo(distance, 5)));
  }
});
