import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { FieldVisitor } from '../../values/hash/encoding.ts';
import { HashType } from '../../values/hash/hash.ts';
import { cursorAt, replyEmptyScan, ScanPage, scanOptionsAt } from '../scan.ts';

/** A handler that replies with some part of every live field. */
function listing(part: 'fields' | 'values' | 'both'): (call: Call) => void {
  return ({ args, db, reply }) => {
    const hash = db.read(args.at(1), HashType);
    let count = hash?.length ?? 0;
    if (hash && db.fieldExpiry.affects(hash)) {
      hash.forEach((_field, _value, expiresAtMs) => {
        if (db.fieldExpiry.hides(expiresAtMs)) count--;
      });
    }
    if (part === 'both') reply.map(count);
    else reply.array(count);
    hash?.forEach((field, value, expiresAtMs) => {
      if (db.fieldExpiry.hides(expiresAtMs)) return;
      if (part !== 'values') reply.bulk(field);
      if (part !== 'fields') reply.bulk(value);
    });
  };
}

export const hgetall = command({
  name: 'hgetall',
  summary: 'Get all fields of a hash, with their values.',
  syntax: 'key',
  since: '2.0.0',
  arity: 2,
  flags: ['readonly'],
  tips: ['nondeterministic_output_order'],
  keys: firstKey('RO', 'access'),
  run: listing('both'),
});

export const hkeys = command({
  ...hgetall,
  name: 'hkeys',
  summary: 'Get all fields of a hash.',
  run: listing('fields'),
});

export const hvals = command({
  ...hgetall,
  name: 'hvals',
  summary: 'Get all values of a hash.',
  run: listing('values'),
});

export const hscan = command({
  name: 'hscan',
  summary: 'Walk the fields of a hash, a few at a time.',
  syntax: 'key cursor [MATCH pattern] [COUNT count] [NOVALUES]',
  since: '2.8.0',
  arity: -3,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    const start = cursorAt(args, 2);
    const hash = db.read(args.at(1), HashType);
    if (!hash) return replyEmptyScan(reply);
    const options = scanOptionsAt(args, 3, 'novalues');
    const page = new ScanPage(reply, options);
    const visit: FieldVisitor = (field, value, expiresAtMs) => {
      if (!page.admits(field) || db.fieldExpiry.hides(expiresAtMs)) return;
      page.add(field);
      if (!options.omitsValues) page.add(value);
    };
    page.fill(start, (cursor) => hash.scan(cursor, visit));
    page.finish();
  },
});
