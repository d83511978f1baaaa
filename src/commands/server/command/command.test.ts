import { expect, test } from 'vitest';
import { testServer } from '../../../../test/support/test-server.ts';
import { type Argument, parseSyntax } from './syntax.ts';

/** The structure of an argument: token=name, (block), {one of}, and ? + * for optional, multiple and repeated token. */
function outline({ name, type, token, children, isOptional, isMultiple, repeatsToken }: Argument): string {
  const inner = children?.map(outline).join(' ');
  const body = { value: name, 'pure-token': '', block: `(${inner})`, oneof: `{${inner}}` }[type];
  return `${[token, body].filter(Boolean).join('=')}${repeatsToken ? '*' : isMultiple ? '+' : ''}${isOptional ? '?' : ''}`;
}

test.each([
  ['key [NX | XX] [EX seconds | KEEPTTL]', 'key {NX XX}? {EX=seconds KEEPTTL}?'],
  ['key field value [field value ...]', 'key (field value)+'],
  ['[arg [arg ...]] [more ...]', 'arg+? more+?'],
  ['[GET pattern [GET pattern ...]]', 'GET=pattern*?'],
  ['STREAMS key [key ...] id [id ...]', 'STREAMS=key+ id+'],
  ['[LIMIT offset count] [COUNT count [ANY]]', '(LIMIT=offset count)? (COUNT=count ANY?)?'],
  ['[<MAXLEN | MINID> [= | ~] threshold] <* | id>', '({MAXLEN MINID} {= ~}? threshold)? {* id}'],
  ['[TYPE <A | B>]', 'TYPE={A B}?'],
  ['ON | OFF', '{ON OFF}'],
])('reads the syntax %s', (syntax, expected) => {
  expect(parseSyntax(syntax).map(outline).join(' ')).toBe(expected);
});

test.each(['[key', 'key]', '[<a | b]'])('refuses the syntax %s', (syntax) => {
  expect(() => parseSyntax(syntax)).toThrow('bracket');
});

test('DOCS describes every command, and leaves out unknown names', () => {
  const { run } = testServer();
  run('HELLO 3');
  expect(Object.keys(run('COMMAND DOCS') as object)).toHaveLength(run('COMMAND COUNT') as number);
  expect(run('COMMAND DOCS nope MEMORY|usage')).toEqual({
    'memory|usage': {
      summary: expect.any(String),
      since: '4.0.0',
      group: 'server',
      arguments: [
        { name: 'key', type: 'key', display_text: 'key', key_spec_index: 0 },
        { name: 'count', type: 'integer', display_text: 'count', token: 'SAMPLES', flags: ['optional'] },
      ],
    },
  });
});

test.each([
  ['GETKEYS mset a 1 b 2', ['a', 'b']],
  ['GETKEYS pfmerge a', ['a']],
  ['GETKEYS msetex 2 a 1 b 2 nx', ['a', 'b']],
  ['GETKEYSANDFLAGS memory usage a', [['a', ['RO']]]],
  ['GETKEYS nope', new Error('ERR Invalid command specified')],
  ['GETKEYS spublish a b', new Error('ERR The command has no key arguments')],
  ['GETKEYS get', new Error('ERR Invalid number of arguments specified for command')],
  ['GETKEYS sintercard 5 a', new Error('ERR Invalid arguments specified for command')],
  ['LIST FILTERBY PATTERN SLOWLOG|*E?', ['slowlog|get', 'slowlog|len', 'slowlog|reset']],
  ['LIST FILTERBY ACLCAT Transaction', ['multi', 'exec', 'discard', 'watch', 'unwatch']],
  ['LIST FILTERBY MODULE any', []],
  ['INFO get|key', [null]],
])('COMMAND %s', (line, reply) => {
  expect(testServer().run(`COMMAND ${line}`)).toEqual(reply);
});
