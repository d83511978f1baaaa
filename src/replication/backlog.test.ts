import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Block } from '../protocol/block.ts';
import { Backlog, type BacklogReader } from './backlog.ts';

const SIZE_BYTES = 32 * 1024;
const stream = new Block(Buffer.from(Array.from({ length: 2_000_000 }, (_, offset) => offset % 251)));

test('every reader gets exactly the stream, and bytes that a transport keeps never change', () => {
  const step = fc.record({ kind: fc.nat(4), amount: fc.nat(40_000), keeps: fc.boolean() });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 45, size: 'max' }), (steps) => {
      const backlog = new Backlog(7, SIZE_BYTES);
      const readers: BacklogReader[] = [];
      const kept: [Buffer, number][] = [];
      const isStream = (bytes: Buffer, at: number) => bytes.equals(stream.bytes.subarray(at, at + bytes.length));
      for (const { kind, amount, keeps } of steps) {
        const { startOffset, endOffset } = backlog;
        const reader = readers[amount % readers.length];
        if (kind < 2) backlog.append(stream, endOffset, endOffset + amount);
        else if (kind === 2) readers.push(backlog.open(Math.max(startOffset, endOffset - amount)));
        else if (kind === 3 && reader) backlog.close(readers.splice(readers.indexOf(reader), 1)[0]);
        while (kind === 4 && reader?.offset < endOffset) {
          const { offset } = reader;
          reader.read((bytes) => {
            expect(isStream(bytes, offset)).toBe(true);
            if (keeps) kept.push([bytes, offset]);
            return keeps;
          });
        }
        expect(backlog.startOffset).toBeLessThanOrEqual(Math.max(7, backlog.endOffset - SIZE_BYTES));
      }
      expect(kept.every(([bytes, offset]) => isStream(bytes, offset))).toBe(true);
      for (const reader of readers) backlog.close(reader);
      backlog.trim();
      expect(backlog.memoryBytes).toBeLessThanOrEqual(2 * SIZE_BYTES);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('slow readers share one copy, which goes with the last of them', () => {
  const backlog = new Backlog(0, SIZE_BYTES);
  const [first, second] = [backlog.open(0), backlog.open(0)];
  backlog.append(stream, 0, 1_000_000);
  expect(backlog.memoryBytes).toBeLessThan(1_020_000);
  backlog.close(first);
  expect(backlog.startOffset).toBe(0);
  backlog.close(second);
  expect(backlog.memoryBytes).toBeLessThanOrEqual(2 * SIZE_BYTES);
});

test('a backlog that is made smaller keeps no more than it would have from the start', () => {
  const backlog = new Backlog(0, 1024 * 1024);
  backlog.append(stream, 0, 100);
  backlog.resize(16 * 1024);
  backlog.append(stream, 100, 100_000);
  expect(backlog.endOffset - backlog.startOffset).toBeLessThanOrEqual(3 * 16 * 1024);
});
