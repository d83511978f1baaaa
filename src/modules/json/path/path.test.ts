import { expect, test } from 'vitest';
import { testServer } from '../../../../test/support/test-server.ts';
import { Random } from '../../../structures/random.ts';

const SHOP = '{"max":5,"items":[{"n":"pen","p":2,"t":["a"]},{"n":"Ink","p":7.5},{"n":"pad","p":5.0,"t":["a"]}]}';

function shop() {
  const server = testServer();
  server.run('JSON.SET', 'k', '$', SHOP);
  return server.run;
}

test.each([
  ['$..n', '["pen","Ink","pad"]'],
  ["$.items[-1]['p','n']", '[5.0,"pad"]'],
  ['$.items[::2].p', '[2,5.0]'],
  ['$.items[?(@.p==$.max)].n', '["pad"]'],
  ['$.items[?(@.p<3 || @.t && @.p>4)].n', '["pen","pad"]'],
  ['$.items[?(@.t!="x")].n', '["pen","Ink","pad"]'],
  ['$.items[?(@.t==$.items[0].t)].n', '["pen","pad"]'],
  ['$.items[?(@.n=~"(?i)^i\\w+")].n', '["Ink"]'],
  ['$.items[?(@.n=~"(")]', '[]'],
  ['items[1].p', '7.5'],
  ['..n', '"pen"'],
])('%s selects %s', (path, text) => {
  expect(shop()('JSON.GET', 'k', path)).toBe(text);
});

test.each([
  [`$${'[?(@'.repeat(9)}${')]'.repeat(9)}`, 'filters nest'],
  [`$[?${'('.repeat(5000)}`, 'parentheses nest'],
  [`$.${'a'.repeat(70_000)}`, 'longer than 64 KB'],
  ['$.\xff', 'UTF-8'],
  ['$[1', 'position 3'],
])('a path past a limit or malformed is refused: %#', (path, reason) => {
  expect(shop()('JSON.GET', 'k', path).message).toContain(reason);
});

test('a path whose work explodes is given up, and changes nothing', () => {
  const { run } = testServer();
  run('JSON.SET', 'k', '$', `${'['.repeat(120)}1${']'.repeat(120)}`);
  expect(run('JSON.DEL', 'k', `$${'..*'.repeat(12)}.none`).message).toContain('too many steps');
});

test('any text is a path or gets an error reply', () => {
  const run = shop();
  const random = new Random(5, 5, 5);
  const tokens = `. .. [ ] [?( )] * @ $ items n p 0 -1 : , 'n' "a" == < =~ && || ( ) null \\ '`.split(' ');
  let answered = 0;
  for (let round = 0; round < 4000; round++) {
    const path = `$${Array.from({ length: random.below(8) }, () => tokens[random.below(tokens.length)]).join('')}`;
    const reply = run('JSON.GET', 'k', path);
    if (reply instanceof Error) expect(reply.message).toMatch(/^Error occurred|^ERR Path does not exist/);
    else answered += Number(JSON.parse(reply) !== undefined);
  }
  expect(answered).toBeGreaterThan(100);
});

test('a filter with eight regular expressions does not run out of steps by compiling them again and again', () => {
  const { run } = testServer();
  run('JSON.SET', 'k', '$', JSON.stringify([...Array.from({ length: 3000 }, () => 'z'), 'h']));
  expect(run('JSON.GET', 'k', `$[?(${[...'abcdefgh'].map((letter) => `@=~"${letter}"`).join('||')})]`)).toBe('["h"]');
});
