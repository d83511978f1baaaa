import { Block } from '../../../protocol/block.ts';
import { Slice } from '../../../protocol/slice.ts';
import { PackedRecord } from '../packed-record.ts';
import { type BloomLayout, isSoundLayout, MAX_LAYERS, Option, shapeOf } from './layout.ts';
import { privateLayout } from './private-format.ts';

// The first chunk of BF.SCANDUMP is one record for the filter, and one for each layer. Redis refuses that of a
// private filter, for its unknown option.

const FILTER = new PackedRecord({ itemCount: 'u64', layerCount: 'u32', options: 'u32', expansion: 'u32' });
const LAYER = new PackedRecord({
  byteCount: 'u64',
  bitCount: 'u64',
  itemCount: 'u64',
  errorRate: 'double',
  bitsPerItem: 'double',
  probeCount: 'u32',
  capacity: 'u64',
  bitCountLog: 'u8',
});

export function headerOf(layout: BloomLayout): Slice {
  const { layers } = layout;
  const block = Block.allocate(offsetOf(layers.length));
  FILTER.write({ ...layout, layerCount: layers.length }, block, 0);
  for (const [index, layer] of layers.entries()) LAYER.write(layer, block, offsetOf(index));
  return new Slice(block);
}

/** Returns undefined if the header is damaged. */
export function parseHeader(header: Slice): BloomLayout | undefined {
  const { block, start, length } = header;
  if (length < offsetOf(1) || length > offsetOf(MAX_LAYERS)) return undefined;
  const { layerCount, ...filter } = FILTER.read(block, start);
  if (length !== offsetOf(layerCount)) return undefined;
  const layers = Array.from({ length: layerCount }, (_, index) => LAYER.read(block, start + offsetOf(index)));
  const layout = { ...filter, layers };
  if ((layout.options & Option.private) === 0) return isSoundLayout(layout) ? layout : undefined;
  const expected = privateLayout(shapeOf(layout), layout.itemCount);
  return expected && headerOf(expected).equals(header) ? expected : undefined;
}

function offsetOf(layerIndex: number): number {
  return FILTER.byteCount + layerIndex * LAYER.byteCount;
}
