// Ten nearest among clustered vectors, with M 16 and EF_CONSTRUCTION 200. Each contender gets the lowest EF at which
// it reaches the same recall.
import { createServer } from 'respite';
import { cpuUs, meanUs, sendAll } from './measures.js';

const DIMENSIONS = 384;
const CLUSTERS = 200;
const QUERIES = 2000;
/** V8 is still compiling in the second round. */
const WARM_UP_ROUNDS = 3;
const JUDGED_QUERIES = 200;
const WANTED_RECALL = 0.95;
const EFFORTS = [10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500];

function clustered(count) {
  let state = 1;
  const fraction = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const gaussian = () => Math.sqrt(-2 * Math.log(fraction())) * Math.cos(2 * Math.PI * fraction());
  const centres = Array.from({ length: CLUSTERS }, () => new Float32Array(DIMENSIONS).map(gaussian));
  return Array.from({ length: count }, () =>
    centres[Math.floor(fraction() * CLUSTERS)].map((value) => value + gaussian()),
  );
}

function trueNearest(vectors, query) {
  const distances = vectors.map((vector) => {
    let sum = 0;
    for (let i = 0; i < DIMENSIONS; i++) sum += (vector[i] - query[i]) ** 2;
    return sum;
  });
  return [...distances.keys()].sort((a, b) => distances[a] - distances[b]).slice(0, 10);
}

async function respite() {
  const server = await createServer();
  await server.call(
    ...`FT.CREATE i SCHEMA v VECTOR HNSW 6 TYPE FLOAT32 DIM ${DIMENSIONS} DISTANCE_METRIC L2`.split(' '),
  );
  return {
    encode: (vector) => Buffer.from(vector.buffer),
    add: (blobs) => sendAll(server, blobs, (blob, index) => ['HSET', index, 'v', blob]),
    async nearest(blob, ef) {
      const query = `*=>[KNN 10 @v $q EF_RUNTIME ${ef}]`;
      return (await server.call('FT.SEARCH', 'i', query, 'NOCONTENT', 'PARAMS', 2, 'q', blob, 'DIALECT', 2))
        .slice(1)
        .map(Number);
    },
    close: () => server.close(),
  };
}

function hnswlib(peer, size) {
  const index = new (peer('hnswlib-node').HierarchicalNSW)('l2', DIMENSIONS);
  index.initIndex(size, 16, 200);
  return {
    encode: (vector) => Array.from(vector),
    add: (points) => points.forEach((point, label) => void index.addPoint(point, label)),
    nearest(point, ef) {
      index.setEf(ef);
      return index.searchKnn(point, 10).neighbors;
    },
  };
}

async function measure(start, size, peer) {
  const vectors = clustered(size + QUERIES);
  const queries = vectors.splice(size);
  const truth = queries.slice(0, JUDGED_QUERIES).map((query) => trueNearest(vectors, query));
  const contender = await start(peer, size);
  const [points, asked] = [vectors, queries].map((list) => list.map(contender.encode));
  const addUs = (await cpuUs(() => contender.add(points))) / size;
  let [ef, recall] = [0, 0];
  for (ef of EFFORTS) {
    const found = await Promise.all(truth.map((_, i) => contender.nearest(asked[i], ef)));
    recall =
      truth.flatMap((labels, i) => labels.filter((label) => found[i].includes(label))).length / truth.flat().length;
    if (recall >= WANTED_RECALL) break;
  }
  const queryUs = await meanUs(asked, (query) => contender.nearest(query, ef), WARM_UP_ROUNDS);
  await contender.close?.();
  return { 'adding, µs a vector': addUs, EF: ef, 'recall@10': recall, 'a query, µs': queryUs };
}

export const VECTORS = { contenders: { respite, 'hnswlib-node': hnswlib }, measure };
