import { command } from '../../engine/dispatch/command.ts';
import { matchesGlob } from '../../protocol/glob.ts';
import type { Slice } from '../../protocol/slice.ts';
import { cursorAt, ScanPage, scanOptionsAt } from '../scan.ts';

/** One SCAN deletes no more than these, and leaves the rest to active expiry. */
const MAX_EXPIRED_KEYS = 4096;

export const keys = command({
  name: 'keys',
  summary: 'List all keys that match a pattern. It reads every key, so prefer SCAN.',
  syntax: 'pattern',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly'],
  categories: ['keyspace', 'dangerous'],
  tips: ['request_policy:all_shards', 'nondeterministic_output_order'],
  run({ args, db, reply }) {
    const pattern = args.is(1, '*') ? undefined : args.at(1);
    const start = reply.position;
    let count = 0;
    db.walk.forEach((key, value) => {
      if ((pattern && !matchesGlob(pattern, key)) || db.isExpired(value)) return;
      reply.bulk(key);
      count++;
    });
    reply.array(count, start);
  },
});

export const scan = command({
  name: 'scan',
  summary: 'List keys a few at a time. Start at cursor 0 and go on until it comes back.',
  syntax: 'cursor [MATCH pattern] [COUNT count] [TYPE type]',
  since: '2.8.0',
  arity: -2,
  flags: ['readonly', 'touches_arbitrary_keys'],
  tips: ['nondeterministic_output', 'request_policy:special', 'response_policy:special'],
  run({ args, client, db, reply }) {
    const cursor = cursorAt(args, 1);
    const isRest = client.connection?.transport.isRest;
    const options = isRest ? scanOptionsAt(args, 2, 'type', 'withtype') : scanOptionsAt(args, 2, 'type');
    const page = new ScanPage(reply, options);
    const expired: Slice[] = [];
    const step = db.walk.scanner((key, value) => {
      if (!page.admits(key)) return;
      if (db.isExpired(value)) {
        if (expired.length < MAX_EXPIRED_KEYS) expired.push(key.copy());
      } else if (options.typeName === undefined || value.type.name.toLowerCase() === options.typeName) {
        page.add(key);
        if (options.addsTypes) page.add(value.type.name);
      }
    });
    page.fill(cursor, step);
    // Looking an expired key up deletes it, which must wait until the walk is over.
    for (const key of expired) db.peek(key);
    page.finish();
  },
});

export const randomkey = command({
  name: 'randomkey',
  summary: 'Name a key at random.',
  since: '1.0.0',
  arity: 1,
  flags: ['readonly', 'touches_arbitrary_keys'],
  tips: ['request_policy:all_shards', 'response_policy:special', 'nondeterministic_output'],
  run: ({ db, reply }) => reply.bulkOrNull(db.walk.randomKey()),
});
