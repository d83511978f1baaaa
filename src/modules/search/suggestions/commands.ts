import { command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { ArgReader } from '../arg-reader.ts';
import { Best } from '../query/best.ts';
import type { Suggestion } from './suggestions.ts';
import { SuggestionsType } from './type.ts';

const INVALID_SCORE = new CommandError('ERR invalid score');
const MAX_TEXT_BYTES = 4096;
const TOO_LONG = new CommandError(`ERR a suggestion or a prefix may have at most ${MAX_TEXT_BYTES} bytes`);
const HEAP_BYTES_PER_SUGGESTION = 192;
/** Puts a text that was typed in full before all others. */
const EXACT_SCORE = 2 ** 31;

const add = command({
  name: 'ft.sugadd',
  summary: 'Add a text to those that a key offers for completion.',
  syntax: 'key string score [INCR] [PAYLOAD payload]',
  since: '8.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'insert'),
  run({ args, db, reply }) {
    const [text, given] = [args.text(2), args.double(3, INVALID_SCORE)];
    if (text.length > MAX_TEXT_BYTES) throw TOO_LONG;
    const reader = new ArgReader(args, 4);
    let [isIncrement, payload] = [false, ''];
    while (reader.left > 0) {
      if (reader.take('INCR')) isIncrement = true;
      else if (reader.take('PAYLOAD')) payload = reader.text('PAYLOAD');
      else throw reader.unknown();
    }
    const suggestions = db.editOrCreate(args.at(1), SuggestionsType);
    const score = given + ((isIncrement && suggestions.scoreOf(text)) || 0);
    if (Number.isNaN(score)) throw INVALID_SCORE;
    if (text !== '') {
      suggestions.set({ text, score, payload });
      db.changed(suggestions, 'ft.sugadd');
    }
    reply.integer(suggestions.length);
  },
});

const del = command({
  name: 'ft.sugdel',
  summary: 'Remove a text from those that a key offers for completion.',
  syntax: 'key string',
  since: '8.0.0',
  arity: 3,
  flags: ['write'],
  keys: firstKey('RW', 'delete'),
  run({ args, db, reply }) {
    const suggestions = db.edit(args.at(1), SuggestionsType);
    if (!suggestions?.delete(args.text(2))) return reply.integer(0);
    db.changed(suggestions, 'ft.sugdel');
    reply.integer(1);
  },
});

const length = command({
  name: 'ft.suglen',
  summary: 'Count the texts that a key offers for completion.',
  syntax: 'key',
  since: '8.0.0',
  arity: 2,
  flags: ['readonly'],
  keys: firstKey('RO'),
  run: ({ args, db, reply }) => reply.integer(db.read(args.at(1), SuggestionsType)?.length ?? 0),
});

const get = command({
  name: 'ft.sugget',
  summary: 'Complete a prefix.',
  syntax: 'key prefix [FUZZY] [WITHSCORES] [WITHPAYLOADS] [MAX count]',
  since: '8.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run({ args, db, heap, reply }) {
    const prefix = args.text(2);
    if (prefix.length > MAX_TEXT_BYTES) throw TOO_LONG;
    const reader = new ArgReader(args, 3);
    const flags = new Set<string>();
    let count = 5;
    while (reader.left > 0) {
      const flag = reader.takeOneOf(['FUZZY', 'WITHSCORES', 'WITHPAYLOADS']);
      if (flag) flags.add(flag);
      else if (reader.take('MAX')) count = reader.integer('MAX', 1);
      else throw reader.unknown();
    }
    const best = new Best<Suggestion>(count, (a, b) => b.score - a.score || (a.text < b.text ? -1 : 1));
    db.read(args.at(1), SuggestionsType)?.forEachMatch(prefix, Number(flags.has('FUZZY')), (found, errors) => {
      const { text, payload } = found;
      // Typing errors lower a score, and so does all that is still to be typed.
      const share = Math.exp(-2 * errors) / Math.sqrt(1 + Math.abs(text.length - prefix.length));
      const ranked = { text, payload, score: Math.fround((text === prefix ? EXACT_SCORE : found.score) * share) };
      if (!best.wouldKeep(ranked)) return;
      heap.borrow(HEAP_BYTES_PER_SUGGESTION + text.length + payload.length);
      best.add(ranked);
    });
    const chosen = best.inOrder();
    reply.array(chosen.length * (1 + Number(flags.has('WITHSCORES')) + Number(flags.has('WITHPAYLOADS'))));
    for (const { text, score, payload } of chosen) {
      reply.text(text);
      if (flags.has('WITHSCORES')) reply.double(score);
      if (!flags.has('WITHPAYLOADS')) continue;
      if (payload === '') reply.null();
      else reply.text(payload);
    }
  },
});

export const suggestionCommands = [add, get, del, length];
