import { after } from 'node:test';
import { createServer } from 'respite';

export const server = await createServer({ clock: 'fake-timers' });
process.env.REDIS_URL = server.url;
after(() => server.close());
