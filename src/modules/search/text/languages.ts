import { stemmer as arabic } from '@orama/stemmers/arabic';
import { stemmer as armenian } from '@orama/stemmers/armenian';
import { stemmer as danish } from '@orama/stemmers/danish';
import { stemmer as dutch } from '@orama/stemmers/dutch';
import { stemmer as finnish } from '@orama/stemmers/finnish';
import { stemmer as french } from '@orama/stemmers/french';
import { stemmer as german } from '@orama/stemmers/german';
import { stemmer as greek } from '@orama/stemmers/greek';
import { stemmer as hungarian } from '@orama/stemmers/hungarian';
import { stemmer as hindi } from '@orama/stemmers/indian';
import { stemmer as indonesian } from '@orama/stemmers/indonesian';
import { stemmer as irish } from '@orama/stemmers/irish';
import { stemmer as italian } from '@orama/stemmers/italian';
import { stemmer as lithuanian } from '@orama/stemmers/lithuanian';
import { stemmer as nepali } from '@orama/stemmers/nepali';
import { stemmer as norwegian } from '@orama/stemmers/norwegian';
import { stemmer as portuguese } from '@orama/stemmers/portuguese';
import { stemmer as romanian } from '@orama/stemmers/romanian';
import { stemmer as russian } from '@orama/stemmers/russian';
import { stemmer as serbian } from '@orama/stemmers/serbian';
import { stemmer as spanish } from '@orama/stemmers/spanish';
import { stemmer as swedish } from '@orama/stemmers/swedish';
import { stemmer as tamil } from '@orama/stemmers/tamil';
import { stemmer as turkish } from '@orama/stemmers/turkish';
import { doubleMetaphone } from 'double-metaphone';
import { stem as english } from 'porter2';
import { fromByteString, toByteString } from '../../../protocol/bytes.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { shown, unsupported } from '../arg-reader.ts';
import { isAscii } from './folding.ts';

/** In the order of the numbers that an RDB file has for them. */
export const LANGUAGES = [
  ...['english', 'arabic', 'basque', 'catalan', 'chinese', 'danish', 'dutch', 'finnish', 'french', 'german', 'greek'],
  ...['hindi', 'hungarian', 'italian', 'indonesian', 'irish', 'lithuanian', 'nepali', 'norwegian', 'portuguese'],
  ...['romanian', 'russian', 'spanish', 'swedish', 'tamil', 'turkish', 'armenian', 'serbian', 'yiddish'],
] as const;

export type Language = (typeof LANGUAGES)[number];

const STEMMERS: Partial<Record<Language, (word: string) => string>> = {
  ...{ english, arabic, armenian, danish, dutch, finnish, french, german, greek, hindi, hungarian, indonesian, irish },
  ...{ italian, lithuanian, nepali, norwegian, portuguese, romanian, russian, serbian, spanish, swedish, tamil },
  turkish,
  // Chinese has no stems, but its texts quote English words.
  chinese: english,
};

/** Anything longer is no word of a language, and a stemmer might take long over it. */
const MAX_WORD_BYTES = 96;

/** The language of this name, in any letter case, if it has a stemmer. */
export function findLanguage(name: string): Language | undefined {
  const lowered = name.toLowerCase();
  return LANGUAGES.find((language) => language === lowered && STEMMERS[language]);
}

export function languageNamed(name: string): Language {
  const language = findLanguage(name);
  if (language) return language;
  if (LANGUAGES.some((known) => known === name.toLowerCase())) throw unsupported(`The language ${name}`);
  throw new CommandError(`No such language \`${shown(name)}\``);
}

/** Both are in lower case, as UTF-8 bytes. */
export function stemOf(word: string, language: Language): string {
  const stem = STEMMERS[language];
  if (!stem || word.length > MAX_WORD_BYTES) return word;
  return (language === 'english' && isAscii(word) ? stem(word) : toByteString(stem(fromByteString(word)))) || word;
}

/** What words that sound alike have in common, or nothing for one without letters. */
export function soundOf(word: string): string {
  return word.length > MAX_WORD_BYTES ? '' : doubleMetaphone(fromByteString(word))[0];
}
