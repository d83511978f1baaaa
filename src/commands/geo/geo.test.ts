import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { Random } from '../../structures/random.ts';

function withCities() {
  const server = testServer();
  server.run('GEOADD cities 2.3522 48.8566 paris -0.1276 51.5072 london 4.3517 50.8503 brussels');
  return server;
}

test.each([
  ['GEOPOS cities london rome', [['-0.12760072946548462', '51.50720053692975142'], null]],
  ['GEOHASH cities paris rome', ['u09tvw0f640', null]],
  ['GEODIST cities paris london mi', '213.5204'],
  ['GEODIST cities paris paris', '0.0000'],
  ['GEORADIUS cities 1 50 500 km', ['paris', 'brussels', 'london']],
  [
    'GEOSEARCH cities FROMMEMBER paris BYBOX 320 500 km DESC WITHDIST WITHHASH WITHCOORD',
    [
      ['brussels', '264.0499', 3665377323230698, ['4.35169905424118042', '50.85029966655430655']],
      ['paris', '0.0000', 3663832779122514, ['2.35219806432723999', '48.8565995303492997']],
    ],
  ],
])("%s gives Redis's reply", (command, expected) => {
  expect(withCities().run(command)).toEqual(expected);
});

test('GEOADD propagates as ZADD, and only if it changed something', () => {
  const { run, effects } = testServer();
  run('GEOADD g CH 0 0 origin');
  run('GEOADD g CH 0 0 origin');
  expect(effects()).toEqual([`zadd g CH ${3 * 2 ** 50} origin`]);
});

test('a point off the map refuses the whole GEOADD', () => {
  const { run, raw } = testServer();
  expect(raw('GEOADD g 0 0 a 10 86 b')).toBe('-ERR invalid longitude,latitude pair 10.000000,86.000000\r\n');
  expect(run('EXISTS g')).toBe(0);
});

test('a stored search replaces its destination, or deletes it if nothing is found', () => {
  const { run } = withCities();
  expect(run('GEORADIUSBYMEMBER cities paris 300 km STOREDIST near')).toBe(2);
  expect(run('ZRANGEBYSCORE near 200 300')).toEqual(['brussels']);
  expect(run('GEOSEARCHSTORE near cities FROMLONLAT 0 0 BYRADIUS 1 m')).toBe(0);
  expect(run('EXISTS near')).toBe(0);
});

test('every destination of GEORADIUS counts as a key', () => {
  expect(testServer().run('COMMAND GETKEYS GEORADIUS g 0 0 1 m STORE a STORE b')).toEqual(['g', 'a', 'b']);
});

test.each([
  [13, 52],
  [180, 0],
  [-179, 70],
])('a search near %d, %d finds what measuring every place finds', (longitude, latitude) => {
  const { run } = testServer();
  const random = new Random(longitude);
  const names = Array.from({ length: 300 }, (_, index) => `p${index}`);
  for (const name of names) {
    const wrapped = ((longitude + 538 + random.fraction() * 4) % 360) - 180;
    run(`GEOADD g ${wrapped} ${latitude + random.fraction() * 3} ${name}`);
  }
  for (const from of names.slice(0, 10)) {
    const meters = new Map(names.map((name) => [name, Number(run(`GEODIST g ${from} ${name}`))]));
    const radius = random.fraction() * 300_000;
    const within = names.filter((name) => meters.get(name) <= radius).sort((a, b) => meters.get(a) - meters.get(b));
    const search = `GEOSEARCH g FROMMEMBER ${from} BYRADIUS ${radius} m`;
    expect(run(`${search} ASC`)).toEqual(within);
    expect(run(`${search} COUNT 3`)).toEqual(within.slice(0, 3));
    expect(run(`${search} DESC COUNT 3`)).toEqual(within.toReversed().slice(0, 3));
    expect(run(`${search} COUNT 3 ANY`)).toEqual(run(search).slice(0, 3));
  }
});
