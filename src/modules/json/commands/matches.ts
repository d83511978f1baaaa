// A write first finds all of its matches, and then changes them in an order in which none disturbs the rest.
import type { Call } from '../../../engine/dispatch/call.ts';
import type { CommandError } from '../../../protocol/command-error.ts';
import type { Json } from '../document.ts';
import type { JsonPath } from '../path/path.ts';
import type { JsonNode } from '../storage/node.ts';
import type { Workspace } from '../workspace.ts';

/** Where a match is: see `JsonNode.trail`. */
export type Trail = readonly number[];

/** A match's result, and its places in a few lists. */
const HEAP_BYTES_PER_RESULT = 160;
const HEAP_BYTES_PER_TRAIL = 64;
const HEAP_BYTES_PER_POSITION = 16;

export function findTrails({ heap, client }: Call, json: Json, path: JsonPath): Trail[] {
  const trails: Trail[] = [];
  const note = ({ trail }: JsonNode): void => {
    heap.borrow(HEAP_BYTES_PER_TRAIL + HEAP_BYTES_PER_POSITION * trail.length);
    trails.push(trail);
  };
  json.select(path, note, client.mustBeObeyed);
  heap.borrow(HEAP_BYTES_PER_RESULT * trails.length);
  return trails;
}

/** Each place once, without those inside another, in the document's order. */
export function outermost(trails: Trail[]): Trail[] {
  if (trails.length < 2) return trails;
  const kept: Trail[] = [];
  for (const trail of trails.sort(inDocumentOrder))
    if (kept.length === 0 || !isWithin(trail, kept[kept.length - 1])) kept.push(trail);
  return kept;
}

/** Whether a trail leads to another's place, or into it. */
export function isWithin(trail: Trail, outer: Trail): boolean {
  return outer.every((position, level) => trail[level] === position);
}

function inDocumentOrder(a: Trail, b: Trail): number {
  for (let level = 0; level < a.length && level < b.length; level++)
    if (a[level] !== b[level]) return a[level] - b[level];
  return a.length - b.length;
}

/** The indexes of trails, the longest first: a change moves only what is inside the value that it changes. */
export function deepestFirst(trails: readonly Trail[]): number[] {
  const order = trails.map((_, index) => index);
  return order.length < 2 ? order : order.sort((a, b) => trails[b].length - trails[a].length);
}

/** Changes one match, and gives what the reply says of it. For a value of another kind it gives undefined. */
export type Change<Result> = (node: JsonNode, workspace: Workspace, trail: Trail) => Result | undefined;

/** Changes every match or none, and reports that as the event. The results are in the order of the matches. */
export function changeMatches<Result>(
  call: Call,
  json: Json,
  path: JsonPath,
  event: string,
  change: Change<Result>,
): (Result | undefined)[] {
  const trails = findTrails(call, json, path);
  const results = trails.map((): Result | undefined => undefined);
  json.edit((workspace) => {
    for (const index of deepestFirst(trails))
      results[index] = change(json.nodeAt(trails[index]), workspace, trails[index]);
  }, call.heap);
  if (results.some((result) => result !== undefined)) call.db.changed(json, event);
  return results;
}

/** What a legacy path answers with. If no match was of the right kind, nothing has changed. */
export function lastResult<Result>(results: readonly (Result | undefined)[], error: CommandError): Result {
  const result = results.findLast((each) => each !== undefined);
  if (result === undefined) throw error;
  return result;
}

export function replyIntegers(
  { reply }: Call,
  path: JsonPath,
  results: readonly (number | undefined)[],
  error: CommandError,
): void {
  if (path.isLegacy) return reply.integer(lastResult(results, error));
  reply.array(results.length);
  for (const result of results) {
    if (result === undefined) reply.null();
    else reply.integer(result);
  }
}
