import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { ArgReader } from '../arg-reader.ts';
import { type Catalog, heapBytesOfDefinition, heapBytesOfWords } from '../catalog.ts';
import { END } from '../index/numbering.ts';
import { parseDefinition, parseFields } from '../schema/grammar.ts';
import { Schema } from '../schema/schema.ts';
import { access, type SearchParts } from './access.ts';
import { writeName } from './results.ts';

const FIELD_SYNTAX = 'field [AS alias] <TEXT | TAG | NUMERIC | GEO | VECTOR> [option ...]';

/** Runs FT.ALTER. `ifKnown` says what becomes of a field that the index has already. */
export function addFields(catalog: Catalog, { args, heap, reply }: Call, ifKnown: 'refuse' | 'skip'): void {
  const index = catalog.expect(args.text(1));
  const reader = new ArgReader(args, 2);
  const scans = !reader.take('SKIPINITIALSCAN');
  if (!reader.take('SCHEMA')) throw new CommandError('ALTER must be followed by SCHEMA');
  if (!reader.take('ADD')) throw new CommandError('Unknown action passed to ALTER SCHEMA');
  const old = index.schema.definition;
  const added = parseFields(reader, old.keyType).filter(
    ({ name }) => ifKnown === 'refuse' || !index.schema.field(name),
  );
  if (added.length === 0) return reply.ok();
  const definition = { ...old, fields: [...old.fields, ...added] };
  const addedBytes = heapBytesOfDefinition(definition) - heapBytesOfDefinition(old);
  heap.requireRoom(addedBytes);
  index.extend(new Schema(definition));
  catalog.claim(index, addedBytes);
  if (scans) catalog.upkeep.scan(index);
  catalog.changed();
  reply.ok();
}

export function definitionCommands(parts: SearchParts): CommandSpec[] {
  const { catalog } = parts;
  const write = { since: '8.0.0', flags: ['write', 'denyoom'] } as const;

  const done = ({ reply }: Call): void => {
    catalog.changed();
    reply.ok();
  };

  const create = command({
    ...write,
    name: 'ft.create',
    summary: 'Create an index over hashes or JSON documents.',
    syntax: `index [ON <HASH | JSON>] [PREFIX count prefix [prefix ...]] [FILTER expression] [LANGUAGE language] [STOPWORDS count [word ...]] [TEMPORARY seconds] [SKIPINITIALSCAN] SCHEMA ${FIELD_SYNTAX}`,
    arity: -5,
    run(call) {
      if (call.db.index !== 0) throw new CommandError('Cannot create index on db != 0');
      if (catalog.find(call.args.text(1))) throw new CommandError('Index already exists');
      const definition = parseDefinition(new ArgReader(call.args, 1));
      call.heap.requireRoom(heapBytesOfDefinition(definition));
      catalog.create(new Schema(definition), !definition.flags.has('SKIPINITIALSCAN'));
      done(call);
    },
  });

  const alter = command({
    ...write,
    name: 'ft.alter',
    summary: 'Add fields to an index.',
    syntax: `index [SKIPINITIALSCAN] SCHEMA ADD ${FIELD_SYNTAX}`,
    arity: -5,
    run: (call) => addFields(catalog, call, 'refuse'),
  });

  const drop = command({
    name: 'ft.dropindex',
    summary: 'Delete an index, and with DD its keys too.',
    syntax: 'index [DD]',
    since: '8.0.0',
    arity: -2,
    flags: ['write'],
    run(call) {
      const index = catalog.find(call.args.text(1));
      if (!index) throw new CommandError('Unknown index name');
      const reader = new ArgReader(call.args, 2);
      const deletesKeys = reader.take('DD');
      reader.expectEnd();
      if (deletesKeys) {
        const ready = access(parts, call, index, 'delete');
        if (!ready) return;
        const { documents } = index.contents;
        for (let each = documents.firstFrom(1); ready.permits && each !== END; each = documents.firstFrom(each + 1))
          if (!ready.permits(each)) throw new CommandError('NOPERM No permissions to access a key');
        catalog.deleteKeysOf(index);
      }
      catalog.drop(index);
      call.effects.instead('FT.DROPINDEX', index.name);
      done(call);
    },
  });

  const list = command({
    name: 'ft._list',
    summary: 'List the indexes.',
    since: '8.0.0',
    arity: 1,
    flags: ['readonly'],
    run({ reply }) {
      reply.set(catalog.indexes.size);
      for (const name of catalog.indexes.keys()) writeName(reply, name);
    },
  });

  const aliasUpdate = command({
    ...write,
    name: 'ft.aliasupdate',
    summary: 'Give an index another name, which is taken from any index that has it.',
    syntax: 'alias index',
    arity: 3,
    run(call) {
      const [alias, index] = [call.args.text(1), catalog.indexes.get(call.args.text(2))];
      if (!index) throw new CommandError('Unknown index name (or name is an alias itself)');
      if (catalog.indexes.has(alias)) throw new CommandError('Alias conflicts with an existing index name');
      call.heap.requireRoom(heapBytesOfWords([alias]));
      catalog.setAlias(alias, index);
      done(call);
    },
  });

  const aliasAdd = command({
    ...aliasUpdate,
    name: 'ft.aliasadd',
    summary: 'Give an index another name.',
    run(call) {
      if (catalog.aliases.has(call.args.text(1))) throw new CommandError('Alias already exists');
      aliasUpdate.run?.(call);
    },
  });

  const aliasDel = command({
    name: 'ft.aliasdel',
    summary: 'Remove an alias.',
    syntax: 'alias',
    since: '8.0.0',
    arity: 2,
    flags: ['write'],
    run(call) {
      if (!catalog.aliases.has(call.args.text(1))) throw new CommandError('Alias does not exist');
      catalog.deleteAlias(call.args.text(1));
      done(call);
    },
  });

  return [create, alter, drop, list, aliasAdd, aliasUpdate, aliasDel];
}
