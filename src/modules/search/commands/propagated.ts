import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import type { Catalog } from '../catalog.ts';
import { addFields } from './definitions.ts';

/**
 * The names under which Redis writes the query engine's commands to its AOF and its replicas. Redis Stack's start with
 * `FT.`, and those of Redis 8 with `_FT.`.
 */
export function propagatedForms(catalog: Catalog, commands: readonly CommandSpec[]): CommandSpec[] {
  const formOf = (name: string, original: string, run?: (call: Call, original: CommandSpec) => void): CommandSpec => {
    const spec = commands.find((each) => each.name === original) as CommandSpec;
    const summary = `${original.toUpperCase()}, as Redis propagates it.`;
    return command({
      ...spec,
      name,
      summary,
      syntax: 'arg [arg ...]',
      run: run ? (call) => run(call, spec) : spec.run,
    });
  };
  const unless = (isDone: (name: string) => boolean) => (call: Call, original: CommandSpec) =>
    isDone(call.args.text(1)) ? call.reply.ok() : original.run?.(call);

  // The keys that DD deletes are propagated by themselves.
  const dropIfThere = ({ args, reply }: Call): void => {
    const index = catalog.find(args.text(1));
    if (index) {
      catalog.drop(index);
      catalog.changed();
    }
    reply.ok();
  };

  return [
    ...['ft.', '_ft.'].flatMap((prefix) => [
      formOf(
        `${prefix}_createifnx`,
        'ft.create',
        unless((name) => catalog.indexes.has(name)),
      ),
      formOf(`${prefix}_alterifnx`, 'ft.alter', (call) => addFields(catalog, call, 'skip')),
      formOf(`${prefix}_dropindexifx`, 'ft.dropindex', dropIfThere),
      formOf(
        `${prefix}_aliasaddifnx`,
        'ft.aliasadd',
        unless((alias) => catalog.aliases.has(alias)),
      ),
      formOf(
        `${prefix}_aliasdelifx`,
        'ft.aliasdel',
        unless((alias) => !catalog.aliases.has(alias)),
      ),
    ]),
    ...['ft.aliasupdate', 'ft.synupdate', 'ft.dictadd', 'ft.dictdel'].map((name) => formOf(`_${name}`, name)),
  ];
}
