import { port } from './network.ts';
import { Server } from './server.ts';

export async function createServer(): Promise<{ port: number; url: string; close(): Promise<void> }> {
  const server = await Server.start({ configure: (config) => config.load(['port', '0']), log: () => {} });
  const { value } = server.engine.config.of(port);
  return { port: value, url: `redis://127.0.0.1:${value}`, close: () => server.close() };
}
