import type { Command } from '../../src/engine/dispatch/command.ts';
import { CALLS, PLACEHOLDERS, REPEATS_FOR_EACH_ELEMENT, UNTYPED_GROUPS } from './samples.ts';
import { type Request, words } from './small-server.ts';
import { type Form, formsOf, isKeyword } from './syntax.ts';

/** The group whose value a command is given. It is also the name of that key. */
export function valueGroupOf({ group }: Command): string {
  return UNTYPED_GROUPS.includes(group) ? 'set' : group;
}

/** The calls of a command on one key, with `count` for every count and every repeat. */
export function requestsOf(command: Command, key: string, count: number): Request[] {
  const forms = formsOf(command.spec.syntax ?? '').map((form) => withSamples(command, form));
  const smallKey = `${valueGroupOf(command)}:small`;
  return [...worthTrying(forms), ...(CALLS[command.name] ?? []).map(words)].map((form: Form) => {
    const isQuadratic = REPEATS_FOR_EACH_ELEMENT.test(command.name) && form.some(Array.isArray);
    const spell = (word: string) =>
      word
        .replace('@:small', smallKey)
        .replace('@', isQuadratic ? smallKey : key)
        .replace(/^(-?)N$/, `$1${count}`);
    const parts = form.map((part) => (typeof part === 'string' ? spell(part) : { words: part.map(spell), count }));
    return [...command.name.split('|'), ...parts];
  });
}

export function describeRequest(request: Request): string {
  return request
    .map((part) => (typeof part === 'string' ? part : `(${part.words.join(' ')}) x ${part.count}`))
    .join(' ');
}

/** Each call takes long, so an option is tried only if it brings another repeat or count. */
function worthTrying(forms: Form[]): Form[] {
  const sketch = (part: Form[number]) =>
    Array.isArray(part) ? `(${part.filter((word) => !/^[A-Z]{2,}$/.test(word))})` : part === 'N' ? 'N' : '';
  const hugeParts = forms.map((form) => form.map(sketch).join(''));
  return forms.filter((_, at) => hugeParts.indexOf(hugeParts[at]) === at);
}

function withSamples(command: Command, form: Form): Form {
  return form.map((part, at) => {
    if (Array.isArray(part)) return part.map((word) => sampleOf(command, word, true));
    const countsRepeat = /^(num|n?args|count$)/.test(part) && Array.isArray(form[at + 1]);
    return countsRepeat ? 'N' : sampleOf(command, part, false).replace('#', '1');
  });
}

/** Repeated keys are one small value again and again, or else are all missing. */
function sampleOf(command: Command, word: string, isRepeated: boolean): string {
  if (isKeyword(word)) return word;
  const sample = PLACEHOLDERS.find(([pattern]) => pattern.test(`${command.name} ${word}`))?.[1];
  if (sample || !/^(key\d?|src|source|sourcekey)$/.test(word)) return sample ?? '1';
  if (!isRepeated) return '@';
  const waits = command.has('blocking') && command.name !== 'xreadgroup';
  return waits || command.group === 'string' || UNTYPED_GROUPS.includes(command.group) ? 'k#' : '@:small';
}
