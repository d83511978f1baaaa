import type { Call } from '../../engine/dispatch/call.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Cut } from '../../structures/rank-tree/cut.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import { SortedSetType, type SortedSetValue } from '../../values/sorted-set/sorted-set-value.ts';
import { storeAsMembers } from '../sorted-sets/member-effects.ts';
import { Area, type Region } from './area.ts';
import { Matches } from './matches.ts';
import { replyDistance, replyPosition } from './notation.ts';
import { type SearchForm, SearchRequest } from './search-request.ts';

/** With a COUNT, matches are cut down to the best whenever there are this many more than twice as many. */
const SPARE_MATCHES = 4;

/** Scratch space, which is empty between searches. */
const matches = new Matches();

export function search(call: Call, form: SearchForm): void {
  const { args, db, reply } = call;
  const isGeosearch = form.start === 'options';
  const places = db.read(args.at(isGeosearch && form.canStore ? 2 : 1), SortedSetType);
  const request = new SearchRequest(args, form, places);
  try {
    if (places) findMatches(places, request);
    if (request.destinationIndex !== 0)
      return storeMatches(call, places, request, isGeosearch ? 'geosearchstore' : 'georadiusstore');
    reply.array(matches.length);
    for (let i = 0; places && i < matches.length; i++) replyMatch(reply, places, i, request);
  } finally {
    matches.clear();
  }
}

function storeMatches(
  call: Call,
  places: ReadOnly<SortedSetValue> | undefined,
  request: SearchRequest,
  event: string,
): void {
  const { args, db, reply } = call;
  const result = db.draft(SortedSetType);
  result.expect(matches.length);
  for (let i = 0; places && i < matches.length; i++) {
    const cursor = places.atPlace(matches.placeAt(i));
    result.add(cursor.member(), request.storesDistance ? distanceAt(i, request) : cursor.score());
  }
  reply.integer(matches.length);
  if (request.polygon) storeAsMembers(call, args.at(request.destinationIndex), result, event);
  else db.store(args.at(request.destinationIndex), result, event);
}

/** In the unit of the request. */
function distanceAt(index: number, { shape }: SearchRequest): number {
  return matches.metersAt(index) / (shape?.unitMeters ?? 1);
}

function findMatches(places: ReadOnly<SortedSetValue>, request: SearchRequest): void {
  const { centre, shape, polygon, order, count, takesAny } = request;
  const area: Region | undefined = polygon ?? (centre && shape && new Area(centre, shape));
  if (!area) return;
  const { cursor, length } = places;
  const sign = order === 'desc' ? -1 : 1;
  /** A place that ranks no better than this cannot be among the best `count`. */
  let worst = Infinity;
  for (const square of area.squares()) {
    const scores = area.scoresIn(square);
    if (!scores) continue;
    let left = length - places.countBefore(new Cut(scores.start, undefined, false));
    for (; left > 0 && !(takesAny && matches.length === count); left--, cursor.step(false)) {
      const score = cursor.score();
      if (score >= scores.end) break;
      const distance = area.metersTo(score);
      if (distance < 0 || distance * sign >= worst) continue;
      matches.add(cursor.place, distance);
      if (matches.length < 2 * count + SPARE_MATCHES) continue;
      matches.keepBest(sign, count);
      worst = matches.metersAt(count - 1) * sign;
      if (sign > 0) area.narrowTo?.(worst);
    }
  }
  if (order) matches.keepBest(sign, count);
}

function replyMatch(reply: Reply, places: ReadOnly<SortedSetValue>, index: number, request: SearchRequest): void {
  const cursor = places.atPlace(matches.placeAt(index));
  if (request.detailCount > 0) reply.array(1 + request.detailCount);
  reply.bulk(cursor.member());
  if (request.withDistance) replyDistance(reply, distanceAt(index, request));
  if (request.withScore) reply.integer(Math.trunc(cursor.score()));
  if (request.withPosition) replyPosition(reply, cursor.score());
}
