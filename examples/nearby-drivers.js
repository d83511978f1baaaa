// Nearby drivers: a geo index, searched by distance. Longitude comes before latitude.
import { createServer } from 'respite';

const redis = await createServer();

await redis.call('GEOADD', 'drivers', -0.1246, 51.5007, 'ada', -0.1281, 51.508, 'alan', -0.4543, 51.47, 'grace');

const rider = [-0.1337, 51.5101];
const nearest = await redis.call('GEOSEARCH', 'drivers', 'FROMLONLAT', ...rider, 'BYRADIUS', 3, 'km', 'ASC');
console.log(nearest); // [ 'alan', 'ada' ]

await redis.close();
