import type { Call } from '../engine/dispatch/call.ts';
import type { Args } from '../protocol/args.ts';
import { MAX_BUFFER_BYTES } from '../protocol/byte-buffer.ts';
import { CommandError } from '../protocol/command-error.ts';
import { INT64_MAX } from '../protocol/integer.ts';
import type { Random } from '../structures/random.ts';

// What SRANDMEMBER, HRANDFIELD and ZRANDMEMBER share.

/** A collection to draw from. A place is any number that names one element until the collection changes. */
export interface Population {
  readonly length: number;
  /** Whether `randomPlace` takes a walk, as in a listpack, so that many draws had better share one. */
  readonly isSequential: boolean;
  randomPlace(): number;
  forEachPlace(visit: (place: number) => void): void;
}

const OUT_OF_RANGE = new CommandError('ERR value is out of range');
/** What an empty string takes in a reply. */
const MIN_ELEMENT_BYTES = 6;
/** Once more than one element in this many is wanted, a walk is faster than drawing again after each repeat. */
const WALK_SHARE = 3;
/** Well below what a JavaScript Set can hold. */
const MAX_REMEMBERED_PLACES = 4_000_000;
const UNASKED_PLACES = 4096;
/** In a Set that is growing. */
const PLACE_HEAP_BYTES = 80;

/** A count of distinct elements or, if negative, of draws that may repeat. */
export function randomCountAt(args: Args, index: number): number {
  return args.integerIn(index, -INT64_MAX, INT64_MAX);
}

/** Refuses a count whose reply would be too long for 64 bits once each element has its value or score. */
export function checkPairCount(args: Args, index: number): void {
  args.integerIn(index, -INT64_MAX / 2n, INT64_MAX / 2n, OUT_OF_RANGE);
}

/** How many elements `drawElements` will visit, for the reply's header. Refuses a count that no reply can hold. */
export function drawSize({ reply }: Call, population: Population, count: number): number {
  if (count >= 0) return Math.min(count, population.length);
  // Under an output buffer limit the draw soon ends by itself, and the client is closed as in Redis.
  if (Math.min(-count * MIN_ELEMENT_BYTES, reply.limitBytes) >= MAX_BUFFER_BYTES) throw OUT_OF_RANGE;
  return Math.min(-count, MAX_BUFFER_BYTES);
}

/** Visits random elements of a collection that is not empty, each as likely as any other. */
export function drawElements(call: Call, population: Population, count: number, visit: (place: number) => void): void {
  if (count < 0) drawWithRepeats(call, population, -count, visit);
  else if (count >= population.length) population.forEachPlace(visit);
  else if (population.isSequential || count > population.length / WALK_SHARE || !canRemember(call, count))
    selectInOneWalk(call.random, population, count, visit);
  else drawDistinct(population, count, visit);
}

function canRemember({ heap }: Call, count: number): boolean {
  return count <= UNASKED_PLACES || (count <= MAX_REMEMBERED_PLACES && heap.hasRoom(count * PLACE_HEAP_BYTES));
}

function drawWithRepeats(call: Call, population: Population, count: number, visit: (place: number) => void): void {
  const { random, reply } = call;
  const places: number[] = [];
  if (population.isSequential && count > 1) population.forEachPlace((place) => places.push(place));
  for (let left = count; left > 0 && !reply.overflowed; left--)
    visit(places.length > 0 ? places[random.below(places.length)] : population.randomPlace());
}

/** Selection sampling: each element is taken with the chance that leaves every subset equally likely. */
function selectInOneWalk(random: Random, population: Population, count: number, visit: (place: number) => void): void {
  let wanted = count;
  let unseen = population.length;
  population.forEachPlace((place) => {
    if (random.below(unseen--) >= wanted) return;
    wanted--;
    visit(place);
  });
}

function drawDistinct(population: Population, count: number, visit: (place: number) => void): void {
  const places = new Set<number>();
  while (places.size < count) places.add(population.randomPlace());
  for (const place of places) visit(place);
}
