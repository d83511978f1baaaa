import type { Call } from '../../../engine/dispatch/call.ts';
import { command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { CommandError, wrongArity } from '../../../protocol/command-error.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import { Layer } from '../../vectors/layer.ts';
import type { Element } from '../elements.ts';
import { BYTES, restore } from '../quantization.ts';
import { scoreOf } from '../similarity.ts';
import { VectorSetType } from '../type.ts';
import type { VectorSet } from '../vector-set.ts';

const NO_KEY = new CommandError('ERR key does not exist');
const INVALID_OPTION = new CommandError('ERR invalid option');

/** The set and the element that the first two arguments name, if both exist. */
function lookUp({ args, db }: Call): { set: ReadOnly<VectorSet>; element: Element } | undefined {
  const set = db.read(args.at(1), VectorSetType);
  const element = set?.elements.find(args.at(2));
  return set && element ? { set, element } : undefined;
}

export const vcard = command({
  name: 'vcard',
  summary: 'Count the elements of a vector set.',
  syntax: 'key',
  since: '8.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  run: ({ args, db, reply }) => reply.integer(db.read(args.at(1), VectorSetType)?.length ?? 0),
});

export const vdim = command({
  ...vcard,
  name: 'vdim',
  summary: 'Get the number of dimensions that a vector set stores.',
  run({ args, db, reply }) {
    const set = db.read(args.at(1), VectorSetType);
    if (!set) throw NO_KEY;
    reply.integer(set.shape.dimensions);
  },
});

export const vinfo = command({
  ...vcard,
  name: 'vinfo',
  summary: 'Describe a vector set.',
  run({ args, db, reply }) {
    const set = db.read(args.at(1), VectorSetType);
    if (!set) return reply.nullArray();
    const { quantization, m, dimensions, inputDimensions } = set.shape;
    const counts = Object.entries({
      'hnsw-m': m,
      'vector-dim': dimensions,
      'projection-input-dim': inputDimensions,
      size: set.length,
      'max-level': set.graph.levelOf(0),
      'attributes-count': set.elements.attributeCount,
      'vset-uid': set.uid,
      'hnsw-max-node-uid': set.lastNodeUid,
    });
    reply.map(1 + counts.length);
    reply.status('quant-type');
    reply.status(quantization.name);
    for (const [label, count] of counts) {
      reply.status(label);
      reply.integer(count);
    }
  },
});

export const vismember = command({
  ...vcard,
  name: 'vismember',
  summary: 'Tell whether a vector set has an element.',
  syntax: 'key element',
  since: '8.2.0',
  arity: 3,
  flags: ['readonly'],
  run: (call) => call.reply.boolean(lookUp(call) !== undefined),
});

export const vgetattr = command({
  ...vcard,
  name: 'vgetattr',
  summary: "Get the attributes of a vector set's element.",
  syntax: 'key element',
  arity: 3,
  run(call) {
    const found = lookUp(call);
    call.reply.bulkOrNull(found?.set.elements.attributesOf(found.element));
  },
});

export const vemb = command({
  ...vcard,
  name: 'vemb',
  summary: "Get an element's vector, as nearly as the set has kept it.",
  syntax: 'key element [RAW]',
  arity: -3,
  run(call) {
    const { args, heap, reply } = call;
    for (let i = 3; i < args.count; i++) if (!args.is(i, 'raw')) throw INVALID_OPTION;
    const found = lookUp(call);
    if (!found) return reply.null();
    const { quantization, dimensions } = found.set.shape;
    const quantized = found.set.quantizedOf(found.element);
    if (args.count === 3) {
      heap.borrow(24 * dimensions);
      reply.array(dimensions);
      for (const component of restore(quantization, quantized, dimensions)) reply.double(component);
      return;
    }
    reply.array(quantization === BYTES ? 4 : 3);
    reply.status(quantization.name);
    reply.bulk(quantized.components);
    reply.double(quantized.norm);
    if (quantization === BYTES) reply.double(quantized.range);
  },
});

export const vlinks = command({
  ...vcard,
  name: 'vlinks',
  summary: "List an element's neighbours on each layer of the graph, from the top.",
  syntax: 'key element [WITHSCORES]',
  arity: -3,
  run(call) {
    const { args, reply } = call;
    const withScores = args.is(3, 'withscores');
    if (args.count > (withScores ? 4 : 3)) throw wrongArity('vlinks');
    const found = lookUp(call);
    if (!found) return reply.null();
    const { set, element } = found;
    const { graph } = set;
    const node = set.nodeOf(element);
    graph.aimAt(node);
    reply.array(graph.levelOf(node) + 1);
    for (let index = graph.levelOf(node); index >= 0; index--) {
      const neighbours = new Layer(graph, index).neighboursOf(node);
      if (withScores) reply.map(neighbours.length);
      else reply.array(neighbours.length);
      for (const neighbour of neighbours) {
        reply.bulk(set.elements.nameOf(set.elementAt(neighbour)));
        if (withScores) reply.double(scoreOf(graph.distanceTo(neighbour)));
      }
    }
  },
});
