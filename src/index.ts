export { createServer } from './server/create-server.ts';
