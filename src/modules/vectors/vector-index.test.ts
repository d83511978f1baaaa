import { expect, test } from 'vitest';
import { Arena } from '../../structures/arena/arena.ts';
import { finishWalk } from '../../structures/arena/evacuation.ts';
import { Random } from '../../structures/random.ts';
import { blobOf } from './blobs.ts';
import { COMPONENTS } from './components.ts';
import { VectorIndex } from './vector-index.ts';

const HNSW = { m: 8, efConstruction: 60 };
const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
const DISTANCES = {
  L2: (a, b) => dot(a, a) + dot(b, b) - 2 * dot(a, b),
  IP: (a, b) => 1 - dot(a, b),
  COSINE: (a, b) => 1 - dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)),
};

test.each(Object.keys(COMPONENTS))('%s vectors are measured by each metric', (type) => {
  const [a, b] = [
    [1, 2, 3, 4, 100],
    [7, 0, 5, 1, 2],
  ];
  for (const [metric, distance] of Object.entries(DISTANCES)) {
    const shape = { type, metric, dimensions: 5 };
    const index = new VectorIndex(new Arena(), shape);
    index.add(9, blobOf(a, shape));
    const { docs, distances } = index.nearestAmong(blobOf(b, shape), 2, [8, 9]);
    expect([...docs]).toEqual([9]);
    expect(distances[0]).toBeCloseTo(distance(a, b), 5);
  }
});

test.each([
  ['flat', undefined, 1],
  ['HNSW', HNSW, 0.97],
])('a %s index follows a model through adds, deletes and compaction', (_name, hnsw, minRecall) => {
  const random = new Random(7);
  const arena = new Arena();
  const shape = { type: 'FLOAT64', metric: 'L2', dimensions: 12, hnsw };
  const index = new VectorIndex(arena, shape);
  const centres = Array.from({ length: 20 }, () => Array.from({ length: 12 }, () => random.fraction() * 10));
  const point = () => centres[random.below(20)].map((x) => x + random.fraction());
  const model = new Map();
  for (let step = 0; step < 9000; step++) {
    const doc = random.below(2500) * 1000;
    if (random.below(9000) < step * 0.7) {
      index.delete(doc);
      model.delete(doc);
    } else {
      model.set(doc, [...(model.get(doc) ?? []), point()]);
      index.add(doc, blobOf(model.get(doc).at(-1), shape));
    }
  }
  finishWalk(arena.planEvacuation());
  finishWalk(index.compact());
  arena.endEvacuation();
  expect(index.size).toBe([...model.values()].flat().length);
  expect(index.usedBytes / arena.usedBytes).toBeCloseTo(1, 0.5);

  let [hits, wanted] = [0, 0];
  const compare = ({ docs }, truth) => {
    hits += truth.filter(([doc]) => docs.includes(doc)).length;
    wanted += truth.length;
    expect(docs.length).toBeLessThanOrEqual(truth.length);
  };
  for (let i = 0; i < 30; i++) {
    const query = point();
    const blob = blobOf(query, shape);
    const truth = [...model]
      .map(([doc, vectors]) => [doc, Math.min(...vectors.map((vector) => DISTANCES.L2(vector, query)))])
      .sort((a, b) => a[1] - b[1]);
    compare(index.nearest(blob, 10, { ef: 40 }), truth.slice(0, 10));
    compare(index.within(blob, truth[20][1] + 1e-9), truth.slice(0, 21));
    for (const accepts of [(doc) => doc % 2000 === 0, (doc) => doc % 300_000 === 0]) {
      const accepted = truth.filter(([doc]) => accepts(doc)).slice(0, 10);
      const matches = index.nearest(blob, 10, { accepts, ef: 40 });
      compare(matches, accepted);
      expect(matches.docs.length).toBe(accepted.length);
      const { docs } = index.nearestAmong(blob, 10, [...model.keys(), 1].filter(accepts));
      expect([...docs]).toEqual(accepted.map(([doc]) => doc));
    }
  }
  expect(hits / wanted).toBeGreaterThanOrEqual(minRecall);
  while (!index.dispose(100));
  expect(arena.usedBytes).toBe(0);
});
