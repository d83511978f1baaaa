import { expect, test } from 'vitest';
import { testRecording } from '../../../test/support/recordings.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { Random } from '../../structures/random.ts';

function withCities() {
  const server = testServer();
  server.run('GEOADD cities 2.3522 48.8566 paris -0.1276 51.5072 london 4.3517 50.8503 brussels');
  return server;
}

test.each([
  ['GEOPOS cities london rome', [['-0.12760072946548462', '51.50720053692975'], null]],
  ['GEOHASH cities paris rome', ['u09tvw0f640', null]],
  ['GEODIST cities paris london mi', '213.5204'],
  ['GEODIST cities paris paris', '0.0000'],
  ['GEORADIUS cities 1 50 500 km', ['paris', 'brussels', 'london']],
  [
    'GEOSEARCH cities FROMMEMBER paris BYBOX 320 500 km DESC WITHDIST WITHHASH WITHCOORD',
    [
      ['brussels', '264.0499', 3665377323230698, ['4.35169905424118', '50.85029966655431']],
      ['paris', '0.0000', 3663832779122514, ['2.35219806432724', '48.8565995303493']],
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

testRecording('valkey', { only: /polygon/ });

test.each([0.001, 1, 20])('BYPOLYGON finds the places in a concave polygon, %d degrees to a step', (step) => {
  const { run, effects } = testServer();
  const at = (x, y) => [(x - 2) * step, (y - 2) * step];
  for (let x = -1; x < 5; x++) for (let y = -1; y < 5; y++) run('GEOADD', 'g', ...at(x + 0.5, y + 0.5), `${x}${y}`);
  const letterL = ['BYPOLYGON', 6, ...at(0, 0), ...at(4, 0), ...at(4, 1), ...at(1, 1), ...at(1, 3), ...at(0, 3)];
  expect((run('GEOSEARCH', 'g', ...letterL) as string[]).sort()).toEqual(['00', '01', '02', '10', '20', '30']);
  effects();
  expect(run('GEOSEARCHSTORE', 'to', 'g', ...letterL, 'DESC', 'COUNT', 1)).toBe(1);
  expect(effects()).toEqual([`ZADD to ${run('ZSCORE g 30')} 30`]);
});

test('a coordinate is printed in its shortest form', () => {
  const { run } = testServer();
  run('GEOADD g 10.1 50.3 a');
  expect(run('GEOPOS g a')).toEqual([['10.100000202655792', '50.29999902925603']]);
});
