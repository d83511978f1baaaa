import { command } from '../../../engine/dispatch/command.ts';
import { firstKey, keyAt } from '../../../engine/dispatch/key-spec.ts';
import type { Database } from '../../../keyspace/database.ts';
import { wrongArity } from '../../../protocol/command-error.ts';
import { destinationOf, ruleInto, rulesOf } from '../links.ts';
import type { Series } from '../series.ts';
import { MAX_RULES, type RuleShape } from '../storage/rule.ts';
import { aggregatorsAt, durationAt, editSeries, refusal, timeAt } from './arguments.ts';

export function link(db: Database, source: Series, destination: Series, shape: RuleShape): void {
  source.keepRules((rule) => destinationOf(db, source.name, rule) !== undefined);
  source.source = undefined;
  destination.keepRules(() => false);
  source.addRule(destination.name, shape);
  destination.source = source.name;
  db.changed(source, 'ts.createrule:src');
  db.changed(destination, 'ts.createrule:dest');
}

export const createrule = command({
  name: 'ts.createrule',
  summary: 'Have the samples of a time series aggregated into another as they arrive.',
  syntax: 'source destination AGGREGATION aggregator bucket-duration [align-timestamp]',
  since: '8.0.0',
  arity: -6,
  flags: ['write', 'denyoom', 'fast'],
  keys: [firstKey('RW', 'access', 'update'), keyAt(2, 'RW', 'update')],
  run({ args, db, reply }) {
    if (args.count > 7) throw wrongArity('ts.createrule');
    if (!args.is(3, 'aggregation')) throw refusal("Couldn't parse AGGREGATION");
    const [aggregator, another] = aggregatorsAt(args, 4);
    if (another) throw refusal('CREATERULE requires exactly one aggregation type');
    const duration = durationAt(args, 5);
    const alignment = args.count > 6 ? timeAt(args, 6, "Couldn't parse alignTimestamp") : 0;
    if (args.at(1).equals(args.at(2))) throw refusal('the source key and destination key should be different');

    const source = editSeries(db, args.at(1));
    if (ruleInto(db, source)) throw refusal('the source key already has a source rule');
    const destination = editSeries(db, args.at(2));
    if (rulesOf(db, destination).length > 0) throw refusal('the destination key already has a dst rule');
    if (ruleInto(db, destination)) throw refusal('the destination key already has a src rule');
    if (rulesOf(db, source).length >= MAX_RULES) throw refusal(`a series can have at most ${MAX_RULES} rules`);
    link(db, source, destination, { aggregator, duration, alignment });
    reply.ok();
  },
});

export const deleterule = command({
  name: 'ts.deleterule',
  summary: 'Remove a compaction rule. The destination keeps its samples.',
  syntax: 'source destination',
  since: '8.0.0',
  arity: 3,
  flags: ['write', 'fast'],
  keys: [firstKey('RW', 'delete'), keyAt(2, 'RW', 'delete')],
  run({ args, db, reply }) {
    const source = editSeries(db, args.at(1));
    if (!rulesOf(db, source).some((rule) => rule.destination.equals(args.at(2))))
      throw refusal('compaction rule does not exist');
    const destination = editSeries(db, args.at(2));
    source.keepRules((rule) => !rule.destination.equals(args.at(2)));
    destination.source = undefined;
    db.changed(source, 'ts.deleterule:src');
    db.changed(destination, 'ts.deleterule:dest');
    reply.ok();
  },
});
