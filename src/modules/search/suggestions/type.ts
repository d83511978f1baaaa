import { step } from '../../../codec/steps.ts';
import { formatDouble } from '../../../protocol/double-text.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import { moduleForm } from '../../../values/module-form.ts';
import type { ValueType } from '../../../values/value-type.ts';
import { readText, writeText } from '../schema/rdb-fields.ts';
import { type Suggestion, Suggestions } from './suggestions.ts';

/** From this version on, each entry ends with a count that only an index's own tries use. */
const WITH_COUNTS = 2;

function* writeEach(all: Iterable<Suggestion>, write: (suggestion: Suggestion) => void): Walk {
  for (const suggestion of all) yield write(suggestion);
}

export const SuggestionsType: ValueType<Suggestions> = {
  id: 17,
  name: 'trietype0',
  eventClass: 'd',
  open: (cell) => new Suggestions(cell),
  // | count | text, score, payload | ...
  rdb: moduleForm<Suggestions>({
    name: 'trietype0',
    version: 1,
    loadedVersions: [1, WITH_COUNTS],
    save(suggestions, out, freezer) {
      out.integer(suggestions.length);
      return writeEach(suggestions.all(freezer), ({ text, score, payload }) => {
        writeText(out, text);
        out.double(score);
        writeText(out, payload);
      });
    },
    *load(suggestions, input) {
      for (let left = yield* step(() => input.count()); left > 0; left--) {
        yield () => {
          const suggestion = { text: readText(input), score: input.double(), payload: readText(input) };
          if (input.version === WITH_COUNTS) input.unsigned();
          input.demand(!Number.isNaN(suggestion.score));
          suggestions.set(suggestion);
        };
      }
    },
  }),
  rewrite: (suggestions, out, freezer) =>
    writeEach(suggestions.all(freezer), ({ text, score, payload }) =>
      out.command(['FT.SUGADD', out.key, text, formatDouble(score), ...(payload === '' ? [] : ['PAYLOAD', payload])]),
    ),
  toPlain: (suggestions, decode) =>
    Array.from(suggestions.all(), ({ text, score, payload }) => ({
      text: decode(Slice.of(text)),
      score,
      payload: decode(Slice.of(payload)),
    })),
};
