import type { Call } from '../../engine/dispatch/call.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Cut } from '../../structures/rank-tree/cut.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import { SortedSetType, type SortedSetValue } from '../../values/sorted-set/sorted-set-value.ts';
import { Area } from './area.ts';
import { coveringSquares } from './covering.ts';
import { replyDistance, replyPosition } from './notation.ts';
import { type SearchForm, SearchRequest } from './search-request.ts';

interface Match {
  /** Where it is in its sorted set. */
  readonly place: number;
  /** In meters until the search ends, then in the unit of the request. */
  distance: number;
}

/** With a COUNT, matches are cut down to the best whenever there are this many more than twice as many. */
const SPARE_MATCHES = 4;
/** Up to here, sorting by hand beats the calls that Array's sort makes to its comparator. */
const MAX_INSERTION_SORT = 128;

export function search({ args, db, reply }: Call, form: SearchForm): void {
  const isGeosearch = form.start === 'options';
  const places = db.read(args.at(isGeosearch && form.canStore ? 2 : 1), SortedSetType);
  const request = new SearchRequest(args, form, places);
  const matches = places ? findMatches(places, request) : [];
  if (request.destinationIndex === 0) {
    reply.array(matches.length);
    if (places) for (const match of matches) replyMatch(reply, places, match, request);
    return;
  }
  const result = db.draft(SortedSetType);
  result.expect(matches.length);
  for (const { place, distance } of matches) {
    const cursor = (places as SortedSetValue).atPlace(place);
    result.add(cursor.member(), request.storesDistance ? distance : cursor.score());
  }
  reply.integer(matches.length);
  db.store(args.at(request.destinationIndex), result, isGeosearch ? 'geosearchstore' : 'georadiusstore');
}

function findMatches(
  places: ReadOnly<SortedSetValue>,
  { centre, shape, order, count, takesAny }: SearchRequest,
): Match[] {
  if (!centre || !shape) return [];
  const area = new Area(centre, shape);
  const { cursor, length } = places;
  const sign = order === 'desc' ? -1 : 1;
  const matches: Match[] = [];
  /** A place that ranks no better than this cannot be among the best `count`. */
  let worst = Infinity;
  for (const square of coveringSquares(centre, shape)) {
    const scores = area.scoresIn(square);
    if (!scores) continue;
    let left = length - places.countBefore(new Cut(scores.start, undefined, false));
    for (; left > 0 && !(takesAny && matches.length === count); left--, cursor.step(false)) {
      const score = cursor.score();
      if (score >= scores.end) break;
      const distance = area.metersTo(score);
      if (distance < 0 || distance * sign >= worst) continue;
      matches.push({ place: cursor.place, distance });
      if (matches.length < 2 * count + SPARE_MATCHES) continue;
      worst = keepBest(matches, sign, count)[count - 1].distance * sign;
      if (sign > 0) area.narrowTo(worst);
    }
  }
  if (order) keepBest(matches, sign, count);
  for (const match of matches) match.distance /= shape.unitMeters;
  return matches;
}

function keepBest(matches: Match[], sign: number, count: number): Match[] {
  if (matches.length > MAX_INSERTION_SORT) matches.sort((a, b) => (a.distance - b.distance) * sign);
  else insertionSort(matches, sign);
  if (matches.length > count) matches.length = count;
  return matches;
}

function insertionSort(matches: Match[], sign: number): void {
  for (let next = 1; next < matches.length; next++) {
    const match = matches[next];
    let at = next;
    for (; at > 0 && (matches[at - 1].distance - match.distance) * sign > 0; at--) matches[at] = matches[at - 1];
    matches[at] = match;
  }
}

function replyMatch(
  reply: Reply,
  places: ReadOnly<SortedSetValue>,
  { place, distance }: Match,
  request: SearchRequest,
): void {
  const cursor = places.atPlace(place);
  if (request.detailCount > 0) reply.array(1 + request.detailCount);
  reply.bulk(cursor.member());
  if (request.withDistance) replyDistance(reply, distance);
  if (request.withScore) reply.integer(Math.trunc(cursor.score()));
  if (request.withPosition) replyPosition(reply, cursor.score());
}
