import { expect, test, vi } from 'vitest';
import { command } from '../engine/dispatch/command.ts';
import type { Feature } from '../engine/engine.ts';
import { createConfig } from './assemble.ts';
import { InProcessClient } from './embedding/in-process-client.ts';
import { pipesTo } from './embedding/pipe.ts';
import { createFeatures } from './features.ts';
import { createHost } from './node/host.ts';
import { Server } from './server.ts';

function serverWith(feature: Feature) {
  const host = createHost();
  const features = [...createFeatures(host), feature];
  const config = createConfig(features);
  for (const line of [
    ['port', '0'],
    ['bind', '127.0.0.1'],
    ['save', ''],
    ['appendonly', 'no'],
  ])
    config.load(line);
  const log: string[] = [];
  return {
    server: new Server({ features, host, config, logSink: (line) => log.push(line), listens: 'on-free-port' }),
    log,
  };
}

test('a bug in the middle of a write closes the server and is reported', async () => {
  const run = ({ args, db }) => {
    db.setString(args.at(0), args.at(0));
    throw new Error('oops');
  };
  const broken = command({ name: 'broken', summary: '', since: '', arity: 1, flags: ['write'], run });
  const { server, log } = serverWith({ install: ({ commands }) => commands.add('generic', [broken]) });
  await server.start();
  await expect(new InProcessClient(pipesTo(server)).send(['BROKEN'])).rejects.toThrow('closed');
  expect((await server.closed)?.message).toBe('broken failed in the middle of a write');
  expect(log.join('\n')).toContain('Caused by Error: oops');
});

test('a start-up step runs between "Server initialized" and "Ready", and its failure stops the server', async () => {
  const step = vi.fn(() => Promise.reject(new Error('bad file')));
  const { server, log } = serverWith({ install: ({ lifecycle }) => void lifecycle.startUpSteps.push(step) });
  await expect(server.start()).rejects.toThrow('bad file');
  expect(log.slice(-2).join('\n')).toMatch(/\* Server initialized\n.* # bad file$/);
});

test('text from a client cannot start a line of the log', async () => {
  const { server, log } = serverWith({});
  server.engine.log('warning', 'a\r\n1:M forged\x1b');
  await server.close();
  expect(log.at(-1)).toMatch(/^\d+:M \d\d \w{3} \d{4} [\d:]{8}\.\d{3} # a\\x0d\\x0a1:M forged\\x1b$/);
});
