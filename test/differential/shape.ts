import { ReplyParser, type RespValue } from '../../src/protocol/reply-parser.ts';
import { quote } from '../../src/protocol/words.ts';

/** A reply in the form that is compared. A map's keys and values alternate, as they do in RESP2. */
export interface Shape {
  type: string;
  text: string;
  items: Shape[];
  /** How far off the other server's number may be. */
  tolerance?: number;
}

export type View = (shape: Shape) => Shape;

/** How far apart two servers may read the clock for the same command, on a busy machine. */
const CLOCK_TOLERANCE_SECONDS = 30;

export function parseFrame(frame: string): Shape {
  const parser = new ReplyParser();
  parser.push(Buffer.from(frame, 'latin1'));
  return shapeOf(parser.next() as RespValue);
}

function shapeOf(reply: RespValue): Shape {
  if (reply.type === 'null') return note(reply.of ?? '', 'null');
  if (reply.type === 'double') return note(reply.text, 'double');
  if (Array.isArray(reply.value)) return group(reply.value.flat().map(shapeOf), reply.type);
  return note(Buffer.isBuffer(reply.value) ? reply.value.toString('latin1') : String(reply.value), reply.type);
}

export function note(text: string, type = 'note'): Shape {
  return { type, text, items: [] };
}

export function group(items: Shape[], type = 'group'): Shape {
  return { type, text: '', items };
}

export function agree(a: Shape, b: Shape): boolean {
  if (a.type !== b.type || a.items.length !== b.items.length) return false;
  const isNear = a.tolerance !== undefined && Math.abs(Number(a.text) - Number(b.text)) <= a.tolerance;
  return (a.text === b.text || isNear) && a.items.every((item, at) => agree(item, b.items[at]));
}

export function render({ type, text, items }: Shape): string {
  if (items.length > 0) return `${type}[${items.map(render).join(', ')}]`;
  return type === 'bulk' ? quote(text) : `${type}(${text})`;
}

/** For what is each server's own: identifiers, statistics and prose. */
export const typeOnly: View = (shape) => note('', shape.type);

export const unordered: View = (shape) => sortRows(shape, 1);
export const unorderedPairs: View = (shape) => sortRows(shape, 2);

export function rowsOf({ items }: Shape, width: number): Shape[][] {
  return Array.from({ length: Math.ceil(items.length / width) }, (_, row) =>
    items.slice(row * width, (row + 1) * width),
  );
}

function sortRows(shape: Shape, width: number): Shape {
  const rows = rowsOf(shape, width).map((row) => ({ row, order: row.map(render).join() }));
  return { ...shape, items: rows.sort((a, b) => (a.order < b.order ? -1 : 1)).flatMap(({ row }) => row) };
}

export function each(view: View): View {
  return (shape) => ({ ...shape, items: shape.items.map(view) });
}

export function at(index: number, view: View): View {
  return (shape) => ({ ...shape, items: shape.items.map((item, i) => (i === index ? view(item) : item)) });
}

export function leaves(view: View): View {
  return (shape) => (shape.items.length > 0 ? each(leaves(view))(shape) : view(shape));
}

/** Applies a view to each named field of a map, or with null leaves the field out. */
export function fields(views: Record<string, View | null>): View {
  return (shape) => ({
    ...shape,
    items: rowsOf(shape, 2).flatMap(([name, value]) => {
      const view = views[name.text];
      return view === null ? [] : [name, view ? view(value) : value];
    }),
  });
}

/** For a time or an age. Negative numbers are codes, and stay exact. */
export const seconds: View = clockReading(CLOCK_TOLERANCE_SECONDS);
export const milliseconds: View = clockReading(CLOCK_TOLERANCE_SECONDS * 1000);

function clockReading(tolerance: number): View {
  return (shape) => (Number(shape.text) >= 0 ? { ...shape, tolerance } : shape);
}
