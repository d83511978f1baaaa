import { writeTree } from '../../../commands/reply-tree.ts';
import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import type { Reply } from '../../../protocol/reply.ts';
import { Cursor } from '../aggregate/cursors.ts';
import { Pipeline, readStep, type Step } from '../aggregate/pipeline.ts';
import type { Printed } from '../aggregate/value.ts';
import { ArgReader } from '../arg-reader.ts';
import { QueryOptions } from '../query/options.ts';
import { Query } from '../query/query.ts';
import { cursorMaxIdle, indexCursorLimit, maxAggregateResults } from '../settings.ts';
import { access, queriedIndex, type SearchParts, userOf } from './access.ts';
import { Results } from './results.ts';

const DEFAULT_ROWS_PER_READ = 1000;

/** Writes the rows that `produce` emits, and the total that it returns. */
function writeRows(reply: Reply, produce: (emit: (row: Printed[]) => void) => number): void {
  const results = new Results(reply);
  const writeRow = (row: Printed[]): void => {
    reply.map(row.length / 2);
    for (const part of row) writeTree(reply, part);
  };
  results.end(produce((row) => results.add([['extra_attributes', () => writeRow(row)]])));
}

export function aggregateCommands(parts: SearchParts): CommandSpec[] {
  const { catalog, config } = parts;
  const { cursors } = catalog;

  /** Replies with a cursor's next rows, and tells whether it has more. Its ID, or 0, must follow. */
  const writePage = ({ reply, time }: Call, cursor: Cursor): boolean => {
    cursor.lastReadMs = time.nowMs;
    reply.array(2);
    writeRows(reply, (emit) => {
      cursor.read(emit);
      return cursor.total;
    });
    return !cursor.isSpent;
  };

  const readCursorOptions = (reader: ArgReader): { rowsPerRead: number; maxIdleMs: number } => {
    const options = { rowsPerRead: DEFAULT_ROWS_PER_READ, maxIdleMs: config.of(cursorMaxIdle).value };
    for (;;) {
      if (reader.take('COUNT')) options.rowsPerRead = reader.integer('COUNT', 1);
      else if (reader.take('MAXIDLE')) options.maxIdleMs = Math.min(options.maxIdleMs, reader.integer('MAXIDLE', 1));
      else return options;
    }
  };

  const aggregate = command({
    name: 'ft.aggregate',
    summary: 'Group, compute, filter and sort the documents that match a query.',
    syntax:
      'index query [VERBATIM] [ADDSCORES] [LOAD count field [field ...]] [GROUPBY count property [property ...]] [REDUCE function count [arg ...]] [SORTBY count property [property ...]] [APPLY expression AS name] [FILTER expression] [LIMIT offset num] [WITHCURSOR] [TIMEOUT milliseconds] [PARAMS count name value [name value ...]] [DIALECT dialect]',
    since: '8.0.0',
    arity: -3,
    flags: ['readonly'],
    run(call) {
      const index = queriedIndex(parts, call);
      const reader = new ArgReader(call.args, 3);
      const options = new QueryOptions(config);
      const steps: Step[] = [];
      let cursor: Cursor | undefined;
      let addsScores = false;
      while (reader.left > 0) {
        if (readStep(reader, steps, config.of(maxAggregateResults).value) || options.take(reader)) continue;
        if (reader.take('ADDSCORES')) addsScores = true;
        else if (reader.take('WITHCURSOR'))
          cursor = new Cursor({ index, owner: userOf(parts, call), ...readCursorOptions(reader) });
        else if (!reader.takeOneOf(['WITHCOUNT', 'WITHOUTCOUNT'])) throw reader.unknown();
      }
      const limit = config.of(indexCursorLimit).value;
      if (cursor && cursors.countFor(index) >= limit)
        throw new CommandError(`INDEX_CURSOR_LIMIT of ${limit} has been reached for an index`);
      const ready = access(parts, call, index);
      if (!ready) return;
      const pipeline = new Pipeline(call, new Query(ready, call.args.text(2), options), options);
      if (addsScores) pipeline.addScores();
      for (const step of steps) step(pipeline);
      if (!cursor) return writeRows(call.reply, (emit) => pipeline.run(emit));
      cursor.total = pipeline.run(cursor.add);
      call.reply.integer(writePage(call, cursor) ? cursors.add(cursor, call.random) : 0);
    },
  });

  const findCursor = (call: Call, reader: ArgReader): { id: number; cursor: Cursor | undefined } => {
    const index = catalog.expect(reader.text('index'));
    const id = reader.integer('the cursor');
    const cursor = cursors.find(id);
    return {
      id,
      cursor: cursor?.options.index === index && cursor.options.owner === userOf(parts, call) ? cursor : undefined,
    };
  };

  const common = { since: '8.0.0', flags: ['readonly'], tips: ['request_policy:special'] } as const;
  const container = command({
    name: 'ft.cursor',
    summary: 'The cursors of FT.AGGREGATE.',
    since: '8.0.0',
    arity: -2,
    flags: [],
    isContainer: true,
  });

  const read = command({
    ...common,
    name: 'ft.cursor|read',
    summary: "Read a cursor's next rows.",
    syntax: 'index cursor [COUNT count]',
    arity: -4,
    run(call) {
      const reader = new ArgReader(call.args, 2);
      const { id, cursor } = findCursor(call, reader);
      if (!cursor) throw new CommandError(`Cursor not found, id: ${id}`);
      const rowsPerRead = reader.take('COUNT') ? reader.integer('COUNT') : 0;
      reader.expectEnd();
      cursor.options.rowsPerRead = rowsPerRead || cursor.options.rowsPerRead;
      const hasMore = writePage(call, cursor);
      if (!hasMore) cursors.delete(id);
      call.reply.integer(hasMore ? id : 0);
    },
  });

  const del = command({
    ...common,
    name: 'ft.cursor|del',
    summary: 'Give up a cursor.',
    syntax: 'index cursor',
    arity: 4,
    run(call) {
      const { id, cursor } = findCursor(call, new ArgReader(call.args, 2));
      if (!cursor) throw new CommandError('Cursor does not exist');
      cursors.delete(id);
      call.reply.ok();
    },
  });

  return [aggregate, container, read, del];
}
