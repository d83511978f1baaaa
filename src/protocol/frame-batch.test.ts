import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Args } from './args.ts';
import { Block } from './block.ts';
import { encodeCommand } from './encode-command.ts';
import { FrameBatch } from './frame-batch.ts';
import { RequestParser } from './request-parser.ts';
import { Slice } from './slice.ts';

const wordsOf = (args) => args.range(0).map(String);

function scan(bytes, end = bytes.length) {
  const batch = new FrameBatch();
  batch.reset(new Block(bytes));
  batch.scan(0, end);
  return batch;
}

const word = fc.oneof(
  fc.string({ maxLength: 12 }),
  fc.nat(1200).map((length) => '\n'.repeat(length)),
);
const commands = fc.array(fc.array(word, { minLength: 1, maxLength: 12 }), { minLength: 1, maxLength: 8 });

test('it takes the whole frames of a range and leaves an unfinished one', () => {
  const property = fc.property(commands, fc.nat(), (sent, cut) => {
    const frames = sent.map(encodeCommand);
    const bytes = Buffer.concat(frames);
    const end = bytes.length - (cut % frames.at(-1).length);
    const batch = scan(bytes, end);
    const read = Array.from({ length: batch.count }, (_, frame) => wordsOf(batch.show(frame, new Args())));
    expect(read).toEqual(end === bytes.length ? sent : sent.slice(0, -1));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('whatever it takes of damaged input, the parser reads alike and a writer would spell the same', () => {
  const damage = fc.constantFrom(...'0123456789$*-+ \r\nx');
  const property = fc.property(commands, fc.nat(60), damage, (sent, at, byte) => {
    const bytes = Buffer.concat(sent.map(encodeCommand));
    bytes[at % bytes.length] = byte.charCodeAt(0);
    const batch = scan(bytes);
    const parser = new RequestParser({ maxBulkBytes: 1024 * 1024 });
    for (let frame = 0; frame < batch.count; frame++) {
      const args = batch.show(frame, new Args());
      expect(parser.parse(new Block(bytes), batch.startOf(frame), bytes.length, true)).toBe(batch.endOf(frame));
      expect(wordsOf(args)).toEqual(wordsOf(parser.args));
      expect(args.frame(new Slice()).toBuffer()).toEqual(encodeCommand(wordsOf(args)));
    }
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
});

test.each(['PING\r\n', '*0\r\n', '*-1\r\n', '*01\r\n$1\r\na\r\n', '*1\r\n$1\r\naxx', '*1\r\n$01\r\na\r\n'])(
  '%j is left to the parser',
  (text) => expect(scan(Buffer.from(text)).count).toBe(0),
);

test('it stops at a frame with more arguments than it has room for', () => {
  const frames = [['GET', 'a'], ['DEL', ...Array(600).fill('a')], ['PING']].map(encodeCommand);
  expect(scan(Buffer.concat(frames)).count).toBe(1);
});
