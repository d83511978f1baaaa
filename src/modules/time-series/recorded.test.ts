import { expect } from 'vitest';
import { recordedFile, testRecording, testWithRecordings } from '../../../test/support/recordings.ts';
import { load, save } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { RdbInput } from '../../codec/input.ts';
import { ModuleInput, readModuleId } from '../../codec/module-fields.ts';
import { Slice } from '../../protocol/slice.ts';
import { AGGREGATORS } from './aggregators.ts';
import { MIN_CHUNK_BYTES } from './options.ts';

const inBothProtocols = (ids: string[], reason: string) =>
  Object.fromEntries(ids.flatMap((id) => [2, 3].map((resp) => [`${id}/resp${resp}`, reason])));

testRecording('timeseries', {
  excused: inBothProtocols(['alter/options'], 'after 1 + 4 under the policy SUM, Redis gives 4 as the last sample'),
});

testRecording('timeseries.load', {
  excused: inBothProtocols(
    AGGREGATORS.map((aggregator) => `load/rule-${aggregator}`),
    'Redis leaves out the open bucket that LATEST asks for, although the dump has it',
  ),
});

function loaded() {
  const server = testServer({ replays: false });
  load(server.engine, recordedFile('timeseries.rdb'));
  return server;
}

testWithRecordings("Redis's rules have their buckets as a query gives them, and go on from the open one", () => {
  const { run } = loaded();
  run('SELECT 2');
  run('TS.ADD k 2470 3.5');
  run('TS.ADD k 9000 1');
  const rules = (run('TS.INFO k') as unknown[])[23] as [string, number, string, number][];
  expect(rules.map(([, , name]) => name.toLowerCase()).sort()).toEqual([...AGGREGATORS].sort());
  const numbers = (line: string) => (run(line) as unknown[]).flat().map(Number);
  for (const [key, duration, aggregator, alignment] of rules) {
    const queried = numbers(`TS.RANGE k - + ALIGN ${alignment} AGGREGATION ${aggregator} ${duration}`);
    const closed = queried.slice(0, -2).map((number) => expect.closeTo(number, 6));
    expect(numbers(`TS.RANGE ${key} - +`), key).toEqual(closed);
  }
});

/** A chunk's data without its spare room. Its size, which includes that room, is taken out of the fields before it. */
function usedPart(data: Slice, fields: string[]): string {
  const isPlain = fields.at(-1) === String(data.length);
  fields.splice(isPlain ? -1 : -10, 1);
  const usedBytes = isPlain ? 16 * Number(fields.at(-1)) : Math.ceil(Number(fields.at(-8)) / 8);
  return Buffer.from(data.toBuffer()).toString('hex', 0, usedBytes);
}

/** The fields of each series in a file, by its name. */
function fieldsIn(file: Buffer): Map<string, string[]> {
  const series = new Map<string, string[]>();
  const id = Buffer.from('814d20c1f9360f1009', 'hex');
  for (let at = file.indexOf(id); at >= 0; at = file.indexOf(id, at + 1)) {
    const rdb = new RdbInput().point(Slice.of(file.subarray(at)));
    const input = new ModuleInput(rdb, readModuleId(rdb));
    const fields: string[] = [];
    for (let field = input.any(); field !== undefined; field = input.any()) {
      fields.push(field instanceof Slice && field.length >= MIN_CHUNK_BYTES ? usedPart(field, fields) : String(field));
    }
    series.set(fields[0], fields);
  }
  return series;
}

testWithRecordings('a save has the fields and the compressed bits that Redis wrote', () => {
  const theirs = fieldsIn(recordedFile('timeseries.rdb'));
  expect(theirs.size).toBe(23);
  expect(fieldsIn(save(loaded().engine))).toEqual(theirs);
});
