import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, extname, join } from 'node:path';
import type { Browser, BrowserContext } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { describeWith } from './interop.ts';

/** The one on PATH, unless CHROMIUM names another. */
const CHROMIUM =
  process.env.CHROMIUM ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((directory) => join(directory, 'chromium'))
    .find(existsSync);

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

/**
 * Declares tests that share one headless Chromium. Without it they are skipped, or under CI fail.
 * `newProfile` gives a test storage of its own, which all its tabs share, and closes them when the test ends.
 */
export function describeWithChromium(name: string, body: (newProfile: () => Promise<BrowserContext>) => void): void {
  describeWith(name, CHROMIUM ? undefined : 'chromium', () => {
    let browser: Browser;
    beforeAll(async () => {
      const { chromium } = await import('playwright-core');
      browser = await chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
    });
    afterAll(() => browser?.close());
    body(async () => {
      const profile = await browser.newContext();
      onTestFinished(() => profile.close());
      return profile;
    });
  });
}

/** Serves these files on loopback until the test ends, and returns the origin. '/' stands for index.html. */
export async function serveFiles(
  files: Record<string, string | Uint8Array>,
  headers: Record<string, string> = {},
): Promise<string> {
  const server = createServer((request, response) => {
    const name = new URL(request.url ?? '/', 'http://127.0.0.1').pathname.slice(1) || 'index.html';
    if (!Object.hasOwn(files, name)) return void response.writeHead(404).end();
    const type = CONTENT_TYPES[extname(name)] ?? 'application/octet-stream';
    response.writeHead(200, { 'content-type': type, ...headers }).end(files[name]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
