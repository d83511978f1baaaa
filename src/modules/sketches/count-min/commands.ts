import { openTogether } from '../../../commands/open-together.ts';
import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import type { Args } from '../../../protocol/args.ts';
import { CommandError, wrongArity } from '../../../protocol/command-error.ts';
import { INT64_MAX, type Int64 } from '../../../protocol/integer.ts';
import { replyFacts } from '../facts.ts';
import { mergeKeys } from '../merge-keys.ts';
import { Opener } from '../opener.ts';
import type { SizeLimit } from '../size-limit.ts';
import { MAX_COUNT } from './count-min-sketch.ts';
import { CountMinType } from './type.ts';

const sketches = new Opener(CountMinType, 'CMS');
const NOT_A_NUMBER = new CommandError('CMS: Cannot parse number');
const BAD_WEIGHT = new CommandError('CMS: invalid weight value');
const FIRST_SOURCE = 3;

export function countMinCommands(maxBytesFor: SizeLimit): CommandSpec[] {
  function create(call: Call, sizeOf: (args: Args) => [width: number, depth: number]): void {
    const sketch = sketches.create(call);
    const [width, depth] = sizeOf(call.args);
    sketch.build(width, depth, maxBytesFor(call));
    call.db.changed(sketch, 'cms.init');
    call.reply.ok();
  }

  const initbydim = command({
    name: 'cms.initbydim',
    summary: 'Create a count-min sketch of a width and a depth.',
    syntax: 'key width depth',
    since: '8.0.0',
    arity: 4,
    flags: ['write', 'denyoom', 'fast'],
    keys: firstKey('RW', 'insert'),
    run: (call) => create(call, (args) => [dimensionAt(args, 2, 'width'), dimensionAt(args, 3, 'depth')]),
  });

  const initbyprob = command({
    ...initbydim,
    name: 'cms.initbyprob',
    summary: 'Create a count-min sketch that overestimates by more than a share of its total only with a probability.',
    syntax: 'key error probability',
    run: (call) =>
      create(call, (args) => [
        Math.ceil(2 / fractionAt(args, 2, 'overestimation')),
        Math.ceil(-Math.log2(fractionAt(args, 3, 'prob'))),
      ]),
  });

  return [initbydim, initbyprob, incrby, merge, query, info];
}

const incrby = command({
  name: 'cms.incrby',
  summary: 'Add to the counts of items in a count-min sketch, and give their new estimates.',
  syntax: 'key item increment [item increment ...]',
  since: '8.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'access', 'update'),
  run(call) {
    const { args, db, reply } = call;
    if (args.count % 2 !== 0) throw wrongArity('cms.incrby');
    const sketch = sketches.edit(call);
    for (let i = 3; i < args.count; i += 2)
      if (args.int64(i, NOT_A_NUMBER) < 0) throw new CommandError('CMS: Number cannot be negative');
    reply.array(args.count / 2 - 1);
    for (let i = 2; i < args.count; i += 2) {
      const count = sketch.increment(args.at(i), args.int64(i + 1));
      if (count === MAX_COUNT) reply.error('CMS: INCRBY overflow');
      else reply.integer(count);
    }
    db.changed(sketch, 'cms.incrby');
  },
});

const merge = command({
  ...incrby,
  name: 'cms.merge',
  summary: 'Overwrite a count-min sketch with the weighted sum of others of its size.',
  syntax: 'destination numkeys key [key ...] [WEIGHTS weight [weight ...]]',
  ...mergeKeys('RW', 'update'),
  run(call) {
    const { args, db, reply } = call;
    const sketch = sketches.edit(call);
    const count = args.integer(2, new CommandError('CMS: invalid numkeys'));
    if (count <= 0) throw new CommandError('CMS: Number of keys must be positive');
    const weightAt = weightsOf(args, count);
    const sources = openTogether(call, FIRST_SOURCE, FIRST_SOURCE + count, (key) => sketches.read(call, key));
    if (sources.some(({ width, depth }) => width !== sketch.width || depth !== sketch.depth))
      throw new CommandError('CMS: width/depth is not equal');
    sketch.merge(
      sources,
      sources.map((_, index) => weightAt(index)),
    );
    db.changed(sketch, 'cms.merge');
    reply.ok();
  },
});

const query = command({
  name: 'cms.query',
  summary: 'Estimate the counts of items in a count-min sketch.',
  syntax: 'key item [item ...]',
  since: '8.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { args, reply } = call;
    const sketch = sketches.read(call);
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) reply.integer(sketch.count(args.at(i)));
  },
});

const info = command({
  ...query,
  name: 'cms.info',
  summary: 'Describe a count-min sketch.',
  syntax: 'key',
  arity: 2,
  flags: ['readonly', 'fast'],
  run(call) {
    const { width, depth, total } = sketches.read(call);
    replyFacts(call.reply, { width, depth, count: total });
  },
});

/** Checks what follows the sources, and gives a reader of each one's weight. */
function weightsOf(args: Args, sourceCount: number): (source: number) => Int64 {
  const end = FIRST_SOURCE + sourceCount;
  if (end === args.count) return () => 1;
  let keyword = FIRST_SOURCE;
  while (keyword < args.count && !args.is(keyword, 'weights')) keyword++;
  if (keyword === args.count) throw new CommandError('CMS: wrong number of keys');
  if (!args.is(end, 'weights') || args.count !== end + 1 + sourceCount)
    throw new CommandError('CMS: wrong number of keys/weights');
  return (source) => args.int64(end + 1 + source, BAD_WEIGHT);
}

function dimensionAt(args: Args, index: number, name: string): number {
  return args.integerIn(index, 1, INT64_MAX, new CommandError(`CMS: invalid ${name}`));
}

function fractionAt(args: Args, index: number, name: string): number {
  const error = new CommandError(`CMS: invalid ${name} value`);
  const fraction = args.double(index, error);
  if (fraction <= 0 || fraction >= 1) throw error;
  return fraction;
}
