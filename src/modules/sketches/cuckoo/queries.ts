import { command } from '../../../engine/dispatch/command.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { AFTER_HEADER, chunkAt, replyChunk } from '../chunks.ts';
import { replyFacts } from '../facts.ts';
import { existingFilter, filterOrNothing, membershipCommands } from '../filters.ts';
import { headerOf } from './layout.ts';
import { CuckooType } from './type.ts';

export const BAD_POSITION = new CommandError('Invalid position');

const [exists, mexists] = membershipCommands('cf', 'cuckoo filter', (call) => filterOrNothing(call, CuckooType));

const count = command({
  ...exists,
  name: 'cf.count',
  summary: 'Estimate how many copies of an item a cuckoo filter has.',
  run: (call) => call.reply.integer(filterOrNothing(call, CuckooType)?.count(call.args.at(2)) ?? 0),
});

const info = command({
  ...exists,
  name: 'cf.info',
  summary: 'Describe a cuckoo filter.',
  syntax: 'key',
  arity: 2,
  run(call) {
    const filter = existingFilter(call, CuckooType);
    const { layout } = filter;
    replyFacts(call.reply, {
      Size: filter.memoryBytes(),
      'Number of buckets': layout.bucketCount,
      'Number of filters': layout.layerCount,
      'Number of items inserted': layout.itemCount,
      'Number of items deleted': layout.deleteCount,
      'Bucket size': layout.bucketSize,
      'Expansion rate': layout.expansion,
      'Max iterations': layout.maxIterations,
    });
  },
});

const debug = command({
  ...info,
  name: 'cf.debug',
  summary: 'Describe a cuckoo filter in one line.',
  run(call) {
    const { layout } = existingFilter(call, CuckooType);
    call.reply.text(
      [
        `bktsize:${layout.bucketSize} buckets:${layout.bucketCount}`,
        `items:${layout.itemCount} deletes:${layout.deleteCount} filters:${layout.layerCount}`,
        `max_iterations:${layout.maxIterations} expansion:${layout.expansion}`,
      ].join(' '),
    );
  },
});

const scandump = command({
  ...exists,
  name: 'cf.scandump',
  summary: 'Give the next chunk of a cuckoo filter, for CF.LOADCHUNK.',
  syntax: 'key iterator',
  flags: ['readonly'],
  run(call) {
    const { args, reply } = call;
    const iterator = args.integer(2, BAD_POSITION);
    if (iterator < 0) throw BAD_POSITION;
    const filter = existingFilter(call, CuckooType);
    // Redis gives nothing of a filter without items.
    if (filter.length === 0) return replyChunk(reply, 0, undefined);
    if (iterator === 0) return replyChunk(reply, AFTER_HEADER, headerOf(filter.layout));
    const chunk = chunkAt(filter, iterator);
    replyChunk(reply, chunk ? iterator + chunk.length : 0, chunk);
  },
});

export const cuckooQueries = [exists, mexists, count, info, debug, scandump];
