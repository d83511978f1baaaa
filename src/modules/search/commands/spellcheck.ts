import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import type { Reply } from '../../../protocol/reply.ts';
import { Slice } from '../../../protocol/slice.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import { ArgReader, shown } from '../arg-reader.ts';
import { QueryOptions } from '../query/options.ts';
import { parseQuery } from '../query/parser.ts';
import type { Access } from '../query/query.ts';
import { TimeLimit } from '../query/time-limit.ts';
import type { QueryNode } from '../query/tree.ts';
import { EditDistance } from '../text/edit-distance.ts';
import { access, type SearchParts } from './access.ts';

const MAX_DISTANCE = 4;
const HEAP_BYTES_PER_SUGGESTION = 128;

interface Check {
  distance: number;
  readonly INCLUDE: ReadonlySet<string>[];
  readonly EXCLUDE: ReadonlySet<string>[];
}

type Suggestions = [word: string, share: number][];

export function spellcheckCommand(parts: SearchParts): CommandSpec {
  const { catalog, config } = parts;
  return command({
    name: 'ft.spellcheck',
    summary: "Suggest corrections for a query's words that no document has.",
    syntax: 'index query [DISTANCE distance] [TERMS <INCLUDE | EXCLUDE> dict] [DIALECT dialect]',
    since: '8.0.0',
    arity: -3,
    flags: ['readonly'],
    run(call) {
      const index = catalog.expect(call.args.text(1));
      const reader = new ArgReader(call.args, 3);
      const options = new QueryOptions(config);
      const check: Check = { distance: 1, INCLUDE: [], EXCLUDE: [] };
      while (reader.left > 0) {
        if (reader.take('DISTANCE')) check.distance = reader.integer('DISTANCE', 1, MAX_DISTANCE);
        else if (reader.take('TERMS')) {
          const [use, name] = [reader.oneOf('TERMS', ['INCLUDE', 'EXCLUDE']), reader.text('TERMS')];
          if (catalog.dictionaries.wordsOf(name).size === 0)
            throw new CommandError(`Dict does not exist: ${shown(name)}`);
          check[use].push(catalog.dictionaries.wordsOf(name));
        } else if (!options.take(reader)) throw reader.unknown();
      }
      const ready = access(parts, call, index);
      if (!ready) return;
      const limit = new TimeLimit(ready.timer, options.timeoutMs);
      const corrections = new Map<string, Suggestions>();
      for (const word of wordsIn(parseQuery(call.args.text(2), index.schema, options, call.heap).root)) {
        const suggestions = correct(word, check, ready, limit);
        if (suggestions) corrections.set(word, suggestions);
      }
      writeCorrections(call.reply, corrections);
    },
  });
}

function wordsIn(node: QueryNode): string[] {
  if ('children' in node) return node.children.flatMap(wordsIn);
  if ('child' in node) return wordsIn(node.child);
  return node.kind === 'text' && ['word', 'exact'].includes(node.spelling.form) ? [node.spelling.text] : [];
}

/** Each with the share of the documents that have it, the commonest first. A word that is right has none. */
function correct(
  word: string,
  check: Check,
  { index, permits, heap }: Access,
  limit: TimeLimit,
): Suggestions | undefined {
  const { contents } = index;
  const { words, wordDetail, documents, postings } = contents;
  const countOf = (list: Pointer, enough?: number): number => {
    limit.spend(enough ?? postings.count(list));
    return contents.countDocuments(list, wordDetail, permits, enough);
  };
  const own = words.lists.find(Slice.of(word));
  if ((own !== NULL && countOf(own, 1) > 0) || check.EXCLUDE.some((dictionary) => dictionary.has(word)))
    return undefined;
  heap.borrow(word.length * 16);
  const shares = new Map<string, number>();
  const suggest = (suggestion: string, count: number): void => {
    heap.borrow(HEAP_BYTES_PER_SUGGESTION + suggestion.length);
    shares.set(suggestion, count / Math.max(1, documents.count));
  };
  const distance = new EditDistance(word, check.distance);
  for (const dictionary of check.INCLUDE) {
    limit.spend(dictionary.size * word.length);
    for (const known of dictionary) if (distance.to(Slice.of(known)) <= check.distance) suggest(known, 0);
  }
  for (const list of words.near(word, check.distance, limit)) {
    const count = countOf(list);
    if (count > 0) suggest(words.wordOf(list), count);
  }
  return [...shares].sort((a, b) => b[1] - a[1]);
}

function writeCorrections(reply: Reply, corrections: ReadonlyMap<string, Suggestions>): void {
  const isMap = reply.protocol === 3;
  if (isMap) {
    reply.map(1);
    reply.status('results');
  }
  reply.nestedMap(corrections.size);
  for (const [word, suggestions] of corrections) {
    if (!isMap) {
      reply.array(3);
      reply.text('TERM');
    }
    reply.text(word);
    reply.array(suggestions.length);
    for (const [suggestion, share] of suggestions) {
      reply.map(1);
      if (isMap) reply.text(suggestion);
      reply.double(share);
      if (!isMap) reply.text(suggestion);
    }
  }
}
