import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { SortedSetType } from '../../values/sorted-set/sorted-set-value.ts';
import { addMembers, addOptionAt, CH, NX, XX } from '../sorted-sets/add.ts';
import { geohashText, latitudeOf, longitudeOf, scoreOf } from './geohash.ts';
import { pointAt, replyDistance, replyPosition, unitMetersAt } from './notation.ts';
import { distanceMeters } from './sphere.ts';

const ADD_OPTIONS = NX | XX | CH;

export const geoadd = command({
  name: 'geoadd',
  summary: 'Add places to a geospatial index, or move them.',
  syntax: 'key [NX | XX] [CH] longitude latitude member [longitude latitude member ...]',
  since: '3.2.0',
  arity: -5,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'update'),
  run(call) {
    const { args, effects } = call;
    let options = 0;
    let first = 2;
    while (addOptionAt(args, first) & ADD_OPTIONS) options |= addOptionAt(args, first++);
    if (first === args.count || (args.count - first) % 3 !== 0 || (options & NX && options & XX)) throw SYNTAX_ERROR;
    if (!addMembers(call, options, first + 2, 3, scoreBefore) || !effects.isHeard) return;
    effects.instead('zadd', args.at(1));
    for (let i = 2; i < first; i++) effects.add(args.at(i));
    for (let i = first + 2; i < args.count; i += 3) {
      effects.add(scoreBefore(args, i));
      effects.add(args.at(i));
    }
  },
});

export const geopos = command({
  name: 'geopos',
  summary: 'Get the longitude and latitude of places.',
  syntax: 'key [member [member ...]]',
  since: '3.2.0',
  arity: -2,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { reply } = call;
    replyForEach(call, (score) => (score === undefined ? reply.nullArray() : replyPosition(reply, score)));
  },
});

export const geohash = command({
  name: 'geohash',
  summary: 'Get the standard geohash of places.',
  syntax: 'key [member [member ...]]',
  since: '3.2.0',
  arity: -2,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { reply } = call;
    replyForEach(call, (score) => (score === undefined ? reply.null() : reply.text(geohashText(score))));
  },
});

export const geodist = command({
  name: 'geodist',
  summary: 'Get the distance between two places.',
  syntax: 'key member1 member2 [M | KM | FT | MI]',
  since: '3.2.0',
  arity: -4,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    if (args.count > 5) throw SYNTAX_ERROR;
    const unitMeters = args.count === 5 ? unitMetersAt(args, 4) : 1;
    const places = db.read(args.at(1), SortedSetType);
    const from = places?.find(args.at(2))?.score();
    const to = places?.find(args.at(3))?.score();
    if (from === undefined || to === undefined) return reply.null();
    const meters = distanceMeters(longitudeOf(from), latitudeOf(from), longitudeOf(to), latitudeOf(to));
    replyDistance(reply, meters / unitMeters);
  },
});

function scoreBefore(args: Args, memberIndex: number): number {
  return scoreOf(pointAt(args, memberIndex - 2));
}

function replyForEach({ args, db, reply }: Call, replyFor: (score: number | undefined) => void): void {
  const places = db.read(args.at(1), SortedSetType);
  reply.array(args.count - 2);
  for (let i = 2; i < args.count; i++) replyFor(places?.find(args.at(i))?.score());
}
