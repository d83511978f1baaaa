import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { ArgReader } from '../arg-reader.ts';
import { heapBytesOfWords } from '../catalog.ts';
import { lowerCase } from '../text/folding.ts';
import { access, type SearchParts } from './access.ts';

/** The commands for an index's tags and synonyms, and for dictionaries. */
export function wordCommands(parts: SearchParts): CommandSpec[] {
  const { catalog } = parts;

  const tagValues = command({
    name: 'ft.tagvals',
    summary: 'List the tags of a field.',
    syntax: 'index field',
    since: '8.0.0',
    arity: 3,
    flags: ['readonly'],
    categories: ['search', 'dangerous'],
    run(call) {
      const { args, reply } = call;
      const index = catalog.expect(args.text(1));
      const field = index.schema.field(args.text(2));
      if (field?.type !== 'TAG') throw new CommandError(field ? 'Not a tag field' : 'No such field');
      const ready = access(parts, call, index);
      const lists = index.contents.tags.get(field.position)?.lists;
      if (!ready || !lists) return;
      const start = reply.position;
      let count = 0;
      for (const list of lists.startingWith('')) {
        if (index.contents.countDocuments(list, 'none', ready.permits, 1) === 0) continue;
        reply.bulk(lists.keyOf(list));
        count++;
      }
      reply.set(count, start);
    },
  });

  const synonymUpdate = command({
    name: 'ft.synupdate',
    summary: 'Add words to a group of synonyms.',
    syntax: 'index group [SKIPINITIALSCAN] term [term ...]',
    since: '8.0.0',
    arity: -4,
    flags: ['write', 'denyoom'],
    run({ args, heap, reply }) {
      const index = catalog.expect(args.text(1));
      const group = args.text(2);
      // There is no scan to skip, since queries apply the synonyms.
      const first = args.count > 4 && args.is(3, 'skipinitialscan') ? 4 : 3;
      const words = new ArgReader(args, first).rest().map(lowerCase);
      heap.requireRoom(heapBytesOfWords(words) + words.length * heapBytesOfWords([group]));
      for (const word of words) catalog.addSynonym(index, group, word);
      catalog.changed();
      reply.ok();
    },
  });

  const synonymDump = command({
    name: 'ft.syndump',
    summary: "List an index's synonyms, each with its groups.",
    syntax: 'index',
    since: '8.0.0',
    arity: 2,
    flags: ['readonly'],
    run({ args, reply }) {
      const { groupsByWord } = catalog.expect(args.text(1)).synonyms;
      reply.map(groupsByWord.size);
      for (const [word, groups] of groupsByWord) {
        reply.text(word);
        reply.texts([...groups]);
      }
    },
  });

  const changeDictionary = ({ args, reply }: Call, change: 'add' | 'delete'): void => {
    const count = catalog.dictionaries[change](args.text(1), new ArgReader(args, 2).rest());
    if (count > 0) catalog.changed();
    reply.integer(count);
  };

  const dictionaryAdd = command({
    name: 'ft.dictadd',
    summary: 'Add words to a dictionary.',
    syntax: 'dict term [term ...]',
    since: '8.0.0',
    arity: -3,
    flags: ['write', 'denyoom'],
    run: (call) => changeDictionary(call, 'add'),
  });

  const dictionaryDelete = command({
    ...dictionaryAdd,
    name: 'ft.dictdel',
    summary: 'Remove words from a dictionary.',
    flags: ['write'],
    run: (call) => changeDictionary(call, 'delete'),
  });

  const dictionaryDump = command({
    name: 'ft.dictdump',
    summary: 'List the words of a dictionary.',
    syntax: 'dict',
    since: '8.0.0',
    arity: 2,
    flags: ['readonly'],
    run({ args, reply }) {
      const words = [...catalog.dictionaries.wordsOf(args.text(1))].sort();
      reply.set(words.length);
      for (const word of words) reply.text(word);
    },
  });

  return [tagValues, synonymUpdate, synonymDump, dictionaryAdd, dictionaryDelete, dictionaryDump];
}
