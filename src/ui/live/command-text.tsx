import type { VNode } from 'preact';
import type { Words } from '../../remote/backend/backend.ts';
import { shown } from '../text.ts';

const MAX_WORDS = 32;
const MAX_WORD_BYTES = 120;

export function CommandText({ words: [name = '', ...args] }: { words: Words }): VNode {
  const texts = args
    .slice(0, MAX_WORDS)
    .map((word) => (word.includes(' ') ? `"${shown(word, MAX_WORD_BYTES)}"` : shown(word, MAX_WORD_BYTES)));
  return (
    <>
      <strong>{shown(name.toUpperCase(), MAX_WORD_BYTES)}</strong> {texts.join(' ')}
      {args.length > MAX_WORDS && ' …'}
    </>
  );
}
