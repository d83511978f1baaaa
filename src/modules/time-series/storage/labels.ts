import { Slice } from '../../../protocol/slice.ts';

export type Label = readonly [name: string, value: string];

export const MAX_LABELS = 10_000;
/** Of all names and values of a series together. */
export const MAX_LABEL_BYTES = 1024 * 1024;

const LENGTH_BYTES = 3;

// Labels are stored as one string, in which each name and each value follows its length in three bytes.

function packText(text: string): string {
  return String.fromCharCode(text.length >> 16, (text.length >> 8) & 0xff, text.length & 0xff) + text;
}

export function packLabel([name, value]: Label): string {
  return packText(name) + packText(value);
}

export function packLabels(labels: readonly Label[]): Slice {
  return Slice.of(labels.map(packLabel).join(''));
}

export function unpackLabels(packed: Slice): Label[] {
  const all = packed.toString();
  const labels: Label[] = [];
  let at = 0;
  const next = (): string => {
    const start = at + LENGTH_BYTES;
    at = start + ((all.charCodeAt(at) << 16) | (all.charCodeAt(at + 1) << 8) | all.charCodeAt(at + 2));
    return all.slice(start, at);
  };
  while (at < all.length) labels.push([next(), next()]);
  return labels;
}

export function labelValue(labels: readonly Label[], wanted: string): string | undefined {
  return labels.find(([name]) => name === wanted)?.[1];
}

export function labelBytes(labels: readonly Label[]): number {
  return labels.reduce((bytes, [name, value]) => bytes + name.length + value.length, 0);
}
