import type { Call } from '../../../engine/dispatch/call.ts';
import { command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { CommandError, wrongArity } from '../../../protocol/command-error.ts';
import type { Slice } from '../../../protocol/slice.ts';
import type { Json } from '../document.ts';
import { areIdentical } from '../path/comparison.ts';
import { positionIn } from '../path/selection.ts';
import { ARRAY } from '../storage/encoding.ts';
import type { JsonNode } from '../storage/node.ts';
import { JsonType } from '../type.ts';
import { answerMatches } from './answers.ts';
import {
  checkDepth,
  NO_PATH,
  NOT_AN_INDEX,
  noPathTo,
  pathAt,
  readDocument,
  requireDocument,
  scalarOperandAt,
  wrongKind,
} from './arguments.ts';
import { changeMatches, lastResult, replyIntegers, type Trail } from './matches.ts';

const NO_ARRAY = noPathTo('not an array');
const NOT_AN_ARRAY = wrongKind('array');
const OUT_OF_BOUNDS = new CommandError('ERR index out of bounds');
const HEAP_BYTES_PER_POPPED = 320;

export const arrappend = command({
  name: 'json.arrappend',
  summary: 'Add values to the end of the arrays at a path.',
  syntax: 'key path value [value ...]',
  since: '8.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'access', 'update'),
  run: (call) => insertValues(call, 3, 'json.arrappend', (length) => length),
});

export const arrinsert = command({
  ...arrappend,
  name: 'json.arrinsert',
  summary: 'Insert values before an index of the arrays at a path.',
  syntax: 'key path index value [value ...]',
  arity: -5,
  run(call) {
    const index = call.args.integer(3, NOT_AN_INDEX);
    insertValues(call, 4, 'json.arrinsert', (length) => {
      if (Math.abs(index) > length) throw OUT_OF_BOUNDS;
      return index < 0 ? length + index : index;
    });
  },
});

function insertValues(call: Call, firstIndex: number, event: string, positionFor: (length: number) => number): void {
  const { args, db } = call;
  const count = args.count - firstIndex;
  const values = db.draft(JsonType);
  const depth = values.fill((builder) => {
    const start = builder.open(ARRAY);
    let deepest = 0;
    for (let i = firstIndex; i < args.count; i++)
      deepest = Math.max(deepest, values.workspace.parser.parse(args.at(i)));
    builder.close(start);
    return deepest + 1;
  });
  const json = requireDocument(call);
  const path = pathAt(call, json);
  const lengths = changeMatches(call, json, path, event, (node, { builder, editor }, trail) => {
    if (!node.isArray) return undefined;
    const length = node.count;
    checkDepth(depth + trail.length);
    for (const value = values.root.entries(); value.next(); ) builder.copyOf(value);
    editor.insert(node, positionFor(length), count);
    return length + count;
  });
  replyIntegers(call, path, lengths, NO_ARRAY);
}

export const arrpop = command({
  name: 'json.arrpop',
  summary: 'Remove and return an element of the arrays at a path.',
  syntax: 'key [path [index]]',
  since: '8.0.0',
  arity: -2,
  flags: ['write'],
  keys: firstKey('RW', 'access', 'delete'),
  run(call) {
    const { args, heap, reply } = call;
    const index = args.count > 3 ? args.integer(3, NOT_AN_INDEX) : -1;
    const json = requireDocument(call);
    const path = pathAt(call, json);
    let last: { trail: Trail; text: Slice | undefined } | undefined;
    const popped = changeMatches(call, json, path, 'json.arrpop', (node, { editor }, trail) => {
      if (!node.isArray) return undefined;
      heap.borrow(HEAP_BYTES_PER_POPPED);
      const element = node.entries();
      const text =
        node.count > 0 && element.seek(nearestElement(node, index)) ? json.textOf(element).copy() : undefined;
      if (path.isLegacy && !(last && isRemovedBefore(json, trail, last.trail))) last = { trail, text };
      if (text) editor.remove(node, element.position, 1);
      return { text };
    });
    if (path.isLegacy) return reply.bulkOrNull(lastResult([last], NO_ARRAY).text);
    reply.array(popped.length);
    for (const each of popped) reply.bulkOrNull(each?.text);
  },
});

/** A legacy JSON.ARRPOP answers for the last match in Redis's order: members by name, and elements from the end. */
function isRemovedBefore(json: Json, trail: Trail, deeper: Trail): boolean {
  const level = trail.findIndex((position, at) => position !== deeper[at]);
  if (level < 0) return false;
  const [mine, theirs] = [trail, deeper].map((each) => json.nodeAt(each.slice(0, level + 1)));
  return mine.isMember ? mine.name().compare(theirs.name()) < 0 : mine.position > theirs.position;
}

export const arrtrim = command({
  ...arrpop,
  name: 'json.arrtrim',
  summary: 'Keep only a range of the arrays at a path.',
  syntax: 'key path start stop',
  arity: 5,
  keys: firstKey('RW', 'delete'),
  run(call) {
    const start = call.args.integer(3, NOT_AN_INDEX);
    const stop = call.args.integer(4, NOT_AN_INDEX);
    const json = requireDocument(call);
    const path = pathAt(call, json);
    const lengths = changeMatches(call, json, path, 'json.arrtrim', (node, { editor }, trail) => {
      if (!node.isArray) return undefined;
      const length = node.count;
      const first = Math.min(positionIn(node, start), length);
      const end = Math.max(first, nearestElement(node, stop) + 1);
      if (end < length) editor.remove(node, end, length - end);
      if (first > 0) editor.remove(json.nodeAt(trail), 0, first);
      return end - first;
    });
    replyIntegers(call, path, lengths, NO_ARRAY);
  },
});

export const arrindex = command({
  name: 'json.arrindex',
  summary: 'Find a value in the arrays at a path.',
  syntax: 'key path value [start [stop]]',
  since: '8.0.0',
  arity: -4,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { args } = call;
    const wanted = scalarOperandAt(call, 3).root;
    const start = args.count > 4 ? args.integer(4, NOT_AN_INDEX) : 0;
    const stop = args.count > 5 ? args.integer(5, NOT_AN_INDEX) : 0;
    if (args.count > 6) throw wrongArity('json.arrindex');
    const json = readDocument(call);
    if (!json) throw NO_PATH;
    answerMatches(call, json, pathAt(call, json), {
      answer: (reply, array) => reply.integer(indexOf(array, wanted, start, stop)),
      noMatch: NO_PATH,
      only: { kind: 'array', otherwise: NOT_AN_ARRAY },
    });
  },
});

/** `stop` is exclusive, and 0 stands for the end. */
function indexOf(array: JsonNode, wanted: JsonNode, start: number, stop: number): number {
  const end = stop === 0 ? Infinity : positionIn(array, stop);
  const element = array.entries();
  let hasMore = array.count > 0 && element.seek(nearestElement(array, start));
  for (; hasMore && element.position < end; hasMore = element.next())
    if (areIdentical(element, wanted)) return element.position;
  return -1;
}

/** An index past either end means the element at that end. -1 for an empty array. */
function nearestElement(array: JsonNode, index: number): number {
  return Math.min(positionIn(array, index), array.count - 1);
}
