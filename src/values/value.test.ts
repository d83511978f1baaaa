import { expect, test } from 'vitest';
import { testServer } from '../../test/support/test-server.ts';
import { Slice } from '../protocol/slice.ts';
import { ListType, TAIL } from './list/list-value.ts';

test('a key that is opened twice shows each view what the other has done', () => {
  const { engine, run } = testServer({ config: ['list-max-listpack-size 4'], replays: false });
  run('RPUSH l first');
  const [db] = engine.keyspace.databases;
  const views = [db.edit(Slice.of('l'), ListType), db.edit(Slice.of('l'), ListType)];
  for (let length = 2; length < 20; length++) {
    const [writer, reader] = views.reverse();
    writer.push(TAIL, Slice.of(`element ${length}`));
    db.changed(writer, 'rpush');
    expect([reader.length, reader.encoding]).toEqual([length, length > 4 ? 'quicklist' : 'listpack']);
    expect(reader.seekEnd(TAIL).read().toString()).toBe(`element ${length}`);
  }
});
