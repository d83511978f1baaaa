import { expect, test } from 'vitest';
import { createConfig } from './assemble.ts';
import { createLog } from './logger.ts';

function lineIn(format: string, timeFormat: string) {
  const config = createConfig([]);
  config.load(['log-format', format]);
  config.load(['log-timestamp-format', timeFormat]);
  const lines = [];
  createLog(config, (line) => lines.push(line))('warning', 'a "b"\n');
  return lines.join();
}

test('a message stays one value in every format of the log', () => {
  expect(lineIn('legacy', 'legacy')).toMatch(/^\d+:M \d\d \w{3} \d{4} [\d:.]{12} # a "b"\\x0a$/);
  expect(lineIn('logfmt', 'milliseconds')).toMatch(/ role=primary timestamp="\d{13}" level=warning message="a \\"b\\"/);
  const { timestamp, message } = JSON.parse(lineIn('json', 'iso8601'));
  expect(message).toBe('a "b"\\x0a');
  expect(Math.abs(Date.parse(timestamp) - Date.now())).toBeLessThan(60_000);
});
