import { createServer, type EmbeddedServer } from 'respite';
import { startCluster } from 'respite/testing';
import { createCache } from 'respite/toolkit';

export async function use(): Promise<[EmbeddedServer, number, unknown]> {
  // @ts-expect-error There is no such clock.
  await createServer({ clock: 'sundial' });
  return [await createServer({ listen: false }), (await startCluster()).masterOf('key').port, createCache];
}
