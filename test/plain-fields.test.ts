import { expect, test } from 'vitest';
import { plainFields } from '../build/plain-fields.js';

const built = (code) => plainFields().transform.handler(code, 'example.ts');

test('a private member becomes a plain one that a subclass cannot clash with', () => {
  expect(built('class A { #size = 0; grow() { this.#size++; } }')).toBe(
    'class A { size$A = 0; grow() { this.size$A++; } }',
  );
});

test('every field exists from the start, so that setting it later changes no shape', () => {
  expect(built('class A { keeper: K | undefined; #last: K; size: number; constructor() { this.size = 0; } }')).toBe(
    'class A { keeper: K | undefined = undefined; last$A: K = undefined; size: number; constructor() { this.size = 0; } }',
  );
});
