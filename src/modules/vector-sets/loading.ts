import type { ModuleInput } from '../../codec/module-fields.ts';
import { type Step, type Steps, step } from '../../codec/steps.ts';
import { mixed } from '../../structures/bits.ts';
import { cellOf } from '../../values/cell.ts';
import { MAX_LEVEL } from '../vectors/insertion.ts';
import { Layer, swapNodes } from '../vectors/layer.ts';
import type { Element } from './elements.ts';
import { MAX_DIMENSIONS, MAX_M, MIN_M, matrixBytes, type Shape } from './layout.ts';
import { NodeIds } from './node-ids.ts';
import { QUANTIZATIONS } from './quantization.ts';
import { HAS_ATTRIBUTES, HAS_MATRIX, unpackScales } from './saving.ts';
import type { VectorSet } from './vector-set.ts';

/** Redis lets a node outgrow the capacity that M gives it, up to this. */
const MAX_CAPACITY = 4 * MAX_M;
const MAX_NODE_VERSION = 1;
const WORD = 2 ** 32;

/** Reads the form that saving.ts draws. The links are taken as they are, once they have been checked. */
export function* load(set: VectorSet, input: ModuleInput): Steps {
  const { count, hasAttributes } = yield* step(() => loadHeader(set, input));
  const seed = cellOf(set).store.random.int32();
  const ids = new NodeIds(seed);
  let element: Element | undefined;
  const loadElement: Step = () => {
    const [name, attributes] = [input.string(0), hasAttributes ? input.string(1) : undefined];
    element = set.elements.create(name);
    input.demand(element);
    set.elements.setAttributes(element as Element, attributes);
  };
  const loadItsNode: Step = () => input.demand(ids.add(loadNode(set, element as Element, input)));
  for (let node = 0; node < count; node++) {
    yield loadElement;
    yield loadItsNode;
  }

  // The two directions of a link cancel out. Whoever made the input cannot know the seed.
  let imbalance = 0;
  let tallest = 0;
  const weigh = (from: number, to: number, layer: number): number => mixed(mixed(mixed(seed + from) + to) + layer);
  for (let node = 0; node < count; node++) {
    yield () => {
      const { graph } = set;
      if (graph.levelOf(node) > graph.levelOf(tallest)) tallest = node;
      for (let index = graph.levelOf(node); index >= 0; index--)
        for (const neighbour of resolveLinks(new Layer(graph, index), node, ids, input))
          imbalance = (imbalance + weigh(node, neighbour, index) - weigh(neighbour, node, index)) | 0;
    };
  }
  yield () => {
    input.demand(imbalance === 0);
    swapNodes(set.graph, 0, tallest);
  };
}

function loadHeader(set: VectorSet, input: ModuleInput): { count: number; hasAttributes: boolean } {
  const [dimensions, count] = [input.count(MAX_DIMENSIONS), input.count(2 ** 31 - 1)];
  const [config, flags] = [input.count(2 ** 24 - 1), input.count(HAS_MATRIX | HAS_ATTRIBUTES)];
  const inputDimensions = flags & HAS_MATRIX ? input.count(MAX_DIMENSIONS) : 0;
  const matrix = flags & HAS_MATRIX ? input.string() : undefined;
  const shape: Shape = { quantization: QUANTIZATIONS[config & 0xff], m: config >> 8, dimensions, inputDimensions };
  input.demand(dimensions > 0 && shape.quantization && shape.m >= MIN_M && shape.m <= MAX_M);
  input.demand(!matrix || (inputDimensions > 0 && matrix.length === matrixBytes(shape)));
  set.setShape(shape);
  const target = set.matrix;
  if (target) matrix?.copyTo(target.block, target.start);
  return { count, hasAttributes: (flags & HAS_ATTRIBUTES) !== 0 };
}

/** Returns the node's ID. Its links hold IDs for now, whose high words take the place of their lengths. */
function loadNode(set: VectorSet, element: Element, input: ModuleInput): number {
  const { quantization, dimensions, m } = set.shape;
  const components = input.string();
  const [numberCount, id, header] = [input.count(), input.count(), input.count(WORD - 1)];
  const [level, version] = [header & 0xffffff, header >>> 24];
  input.demand(components.length === quantization.byteLength(dimensions));
  input.demand(level <= MAX_LEVEL && version <= MAX_NODE_VERSION);
  const layers: number[][] = [];
  let numbersRead = 3;
  for (let index = 0; index <= level; index++) {
    const linkCount = input.count(MAX_CAPACITY);
    input.demand(linkCount <= input.count(MAX_CAPACITY));
    layers.push([]);
    for (let i = 0; i < linkCount; i++) layers[index].push(input.count());
    if (version > 0) input.unsigned();
    numbersRead += 2 + linkCount + version;
  }
  const scales = unpackScales(input.unsigned());
  input.demand(numbersRead === numberCount);

  const capacities = layers.map((links, index) => Math.max(links.length, index === 0 ? 2 * m : m));
  set.attach(element, { components, ...scales }, capacities);
  layers.forEach((links, index) => {
    const layer = new Layer(set.graph, index);
    for (const link of links) layer.addHalf(layer.graph.size - 1, link | 0, Math.floor(link / WORD));
  });
  return id;
}

/** Turns the IDs in a node's links into node numbers, and returns those. */
function resolveLinks(layer: Layer, node: number, ids: NodeIds, input: ModuleInput): number[] {
  const { graph } = layer;
  const { seen } = graph.workspace;
  seen.clear(graph.size);
  seen.add(node);
  return layer.neighboursOf(node).map((low, position) => {
    const neighbour = ids.find(layer.lengthAt(node, position) * WORD + (low >>> 0));
    input.demand(
      neighbour >= 0 && !seen.has(neighbour) && (layer.index === 0 || graph.levelOf(neighbour) >= layer.index),
    );
    seen.add(neighbour);
    layer.setLink(node, position, neighbour, Number.NaN);
    return neighbour;
  });
}
