import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { firstKey, type KeyReference, type KeySpec, keyAt } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { search } from './search.ts';
import type { SearchForm } from './search-request.ts';

const UNIT = '<M | KM | FT | MI>';
const DETAILS = '[WITHCOORD] [WITHDIST] [WITHHASH]';
const COUNT = '[COUNT count [ANY]]';
const AREA = [
  '[FROMMEMBER member | FROMLONLAT longitude latitude]',
  `<BYRADIUS radius ${UNIT} | BYBOX width height ${UNIT} | BYPOLYGON numvertices longitude latitude [longitude latitude ...]>`,
  `[ASC | DESC] ${COUNT}`,
].join(' ');
const SOURCE = firstKey('RO', 'access');

const geosearch = command({
  name: 'geosearch',
  summary: 'Find the places within a circle, a box or a polygon.',
  syntax: `key ${AREA} ${DETAILS}`,
  since: '6.2.0',
  arity: -7,
  flags: ['readonly'],
  keys: SOURCE,
  run: (call) => search(call, { start: 'options', canStore: false }),
});

const geosearchstore = command({
  name: 'geosearchstore',
  summary: 'Store the places within a circle, a box or a polygon.',
  syntax: `destination source ${AREA} [STOREDIST]`,
  since: '6.2.0',
  arity: -8,
  flags: ['write', 'denyoom'],
  keys: [firstKey('OW', 'update'), keyAt(2, 'RO', 'access')],
  run: (call) => search(call, { start: 'options', canStore: true }),
});

export const searchCommands = [
  geosearch,
  geosearchstore,
  ...radiusCommands('georadius', 'point', 'longitude latitude', 6),
  ...radiusCommands('georadiusbymember', 'member', 'member', 5),
];

/** A command that may store, and its read-only form. */
function radiusCommands(name: string, start: SearchForm['start'], centre: string, firstOption: number): CommandSpec[] {
  const syntax = `key ${centre} radius ${UNIT} ${DETAILS} ${COUNT} [ASC | DESC]`;
  const summary = `Find the places within a distance of a ${start}`;
  const storing = command({
    name,
    summary: `${summary}, and perhaps store them.`,
    syntax: `${syntax} [STORE key | STOREDIST key]`,
    since: '3.2.0',
    arity: -firstOption,
    flags: ['write', 'denyoom'],
    keys: [SOURCE, destinationAfter('STORE', firstOption), destinationAfter('STOREDIST', firstOption)],
    findKeys: (args) => radiusKeys(args, firstOption),
    run: (call) => search(call, { start, canStore: true }),
  });
  const reading = command({
    name: `${name}_ro`,
    summary: `${summary}.`,
    syntax,
    since: '3.2.10',
    arity: -firstOption,
    flags: ['readonly'],
    keys: SOURCE,
    run: (call) => search(call, { start, canStore: false }),
  });
  return [storing, reading];
}

function destinationAfter(keyword: string, startFrom: number): KeySpec {
  return { ...firstKey('OW', 'update'), begin: { type: 'keyword', keyword, startFrom } };
}

/** The specs find only the first destination of each kind, but it is the last that gets written. */
function radiusKeys(args: Args, firstOption: number): KeyReference[] {
  const keys: KeyReference[] = [{ index: 1, flags: SOURCE.flags }];
  for (let i = firstOption; i + 1 < args.count; i++) {
    if (args.is(i, 'store') || args.is(i, 'storedist')) keys.push({ index: ++i, flags: ['OW', 'update'] });
  }
  return keys;
}
