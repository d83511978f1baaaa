import { describe, expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { toByteString } from '../../protocol/bytes.ts';
import { Random } from '../../structures/random.ts';

const refusal = (text) => expect.objectContaining({ message: expect.stringContaining(text) });
const floats = (...numbers) => Buffer.from(Float32Array.from(numbers).buffer);

/** An index whose documents 0, 1, ... have these values in the field `t`. */
function withValues(definition, ...values) {
  const server = testServer();
  expect(server.run(`FT.CREATE i ${definition}`)).toBe('OK');
  values.forEach(
    (value, i) => void server.run('HSET', i, 't', typeof value === 'string' ? toByteString(value) : value),
  );
  const find = (query, ...options) => {
    const reply = server.run('FT.SEARCH', 'i', toByteString(query), 'NOCONTENT', 'DIALECT', 2, ...options);
    return reply instanceof Error ? reply : reply.slice(1).sort().join('');
  };
  return { ...server, find };
}

describe('FT.SEARCH', () => {
  test.each([
    [
      'SCHEMA t TEXT',
      ['He runs', 'Running!', 'runner'],
      { run: '01', '"runs"': '0', 'run*': '012', "w'r?n*r'": '2', the: '' },
    ],
    [
      'SCHEMA t TEXT',
      ['one\r\ntwo', 'ÉCOLE à', 'a\\-b'],
      { two: '0', école: '1', à: '1', 'a\\-b': '2', '%ecole%': '1' },
    ],
    ['LANGUAGE german SCHEMA t TEXT', ['Häuser', 'Haus', 'Hase'], { häusern: '01' }],
    ['LANGUAGE chinese SCHEMA t TEXT', ['我喜欢北京的天气', '上海很大'], { 北京: '0', 北京天气: '0', 上海: '1' }],
    ['SCHEMA t TEXT PHONETIC dm:en', ['Jon', 'John', 'Bob'], { jon: '01', 'jon=>{$phonetic: false}': '0' }],
    [
      'SCHEMA t TEXT',
      ['x y z', 'z x', 'x q q z'],
      { '(x z)=>{$slop: 1}': '01', '(x z)=>{$slop: 2; $inorder: true}': '02' },
    ],
    [
      'SCHEMA t TAG WITHSUFFIXTRIE',
      ['New York, voilà', 'x'.repeat(99)],
      { '@t:{new york}': '0', '@t:{voilà}': '0', '@t:{*xx}': '1' },
    ],
    [
      'SCHEMA t NUMERIC',
      ['-0', '1e3', 'inf', 'x'],
      { '@t:[0 0]': '0', '@t>0': '12', '@t:[(inf inf]': '', '@t!=1000': '02', '*': '012' },
    ],
    ['SCHEMA t GEO', ['179.99,0', '-179.99,0', '0,0'], { '@t:[180 0 5 km]': '01', '@t:[0 1 99999 km]': '012' }],
  ])('with %s, finds among %j', (definition, values, expected) => {
    const { find } = withValues(definition, ...values);
    expect(Object.fromEntries(Object.keys(expected).map((query) => [query, find(query)]))).toEqual(expected);
  });

  test('binds operators as each dialect does', () => {
    const { find } = withValues('SCHEMA t TEXT', 'ant bee', 'ant', 'bee', 'cow');
    expect([1, 2].map((dialect) => find('-ant bee', 'DIALECT', dialect))).toEqual(['123', '2']);
    expect([1, 2].map((dialect) => find('(ant) (bee) | cow', 'DIALECT', dialect))).toEqual(['0', '03']);
  });

  test('drops the stop words of a phrase, but in dialect 1 it cannot start with one', () => {
    const { find } = withValues('SCHEMA t TEXT', 'cat in the hat');
    expect([find('"the cat in a hat"'), find('"cat in a hat"', 'DIALECT', 1)]).toEqual(['0', '0']);
    expect(find('@t:"the cat"', 'DIALECT', 1)).toEqual(new Error('Syntax error at offset 4 near the'));
  });

  test("takes a parameter's value as one word, never as syntax", () => {
    const { find } = withValues('SCHEMA t TAG', 'a', 'a} | *');
    expect(find('@t:{$p}', 'PARAMS', 2, 'p', 'a} | *')).toBe('1');
  });

  test.each([
    ['BM25STD', (Math.log(2) * 2 * 2.2) / (2 + 1.2 * (0.25 + 0.75 * 1.5))],
    ['BM25STD.NORM', 1],
    ['TFIDF', 1],
    ['TFIDF.DOCNORM', 2 / 3],
    ['DISMAX', 2],
    ['DOCSCORE', 1],
  ])('scores by %s', (scorer, score) => {
    const { run } = withValues('SCHEMA t TEXT', 'fox fox owl', 'owl');
    expect(Number(run(`FT.SEARCH i fox NOCONTENT WITHSCORES SCORER ${scorer}`)[2])).toBeCloseTo(score, 9);
  });

  test('highlights and summarizes', () => {
    const { run } = withValues('SCHEMA t TEXT', 'one two three Foxes four five six seven\nfox eight');
    expect(run('FT.SEARCH i fox SUMMARIZE LEN 3 SEPARATOR | HIGHLIGHT TAGS [ ]')[2]).toEqual([
      't',
      'three [Foxes] four|seven [fox] eight|',
    ]);
  });

  test('finds the nearest vectors, and those within a radius', () => {
    const vectors = [floats(0, 0), floats(3, 4), floats(1, 0), floats(NaN, 0)];
    const { run, find } = withValues('SCHEMA t VECTOR HNSW 6 TYPE FLOAT32 DIM 2 DISTANCE_METRIC L2', ...vectors);
    const options = ['PARAMS', 2, 'q', floats(3, 3), 'DIALECT', 2];
    expect(run('FT.SEARCH', 'i', '*=>[KNN 2 @t $q AS d]', 'SORTBY', 'd', 'RETURN', 1, 'd', ...options)).toEqual([
      2,
      '1',
      ['d', '1'],
      '2',
      ['d', '13'],
    ]);
    expect(find('@t:[VECTOR_RANGE 13 $q]', ...options)).toBe('12');
  });

  test('reads every value of a JSON path', () => {
    const { run } = testServer();
    run('FT.CREATE i ON JSON SCHEMA $.parts[*].n AS n NUMERIC');
    run('JSON.SET', 'k', '$', '{"parts":[{"n":1},{"n":50}]}');
    expect(run('FT.SEARCH i "@n:[40 60]" RETURN 1 n DIALECT 3')).toEqual([1, 'k', ['n', '[1,50]']]);
    expect(run('FT.SEARCH i "@n:[2 40]"')).toEqual([0]);
  });
});

test('FT.EXPLAIN shows the tree', () => {
  const { run } = withValues('SCHEMA t TEXT g TAG n NUMERIC');
  expect(run('FT.EXPLAIN i "foxes -@g:{a} @n:[(1 2]" DIALECT 2')).toBe(
    'INTERSECT {\n  UNION {\n    foxes\n    +fox(expanded)\n    fox(expanded)\n  }\n  NOT{\n    TAG:@g {\n      a\n    }\n  }\n  NUMERIC {1.000000 < @n <= 2.000000}\n}\n',
  );
});

describe('FT.AGGREGATE', () => {
  test.each(
    Object.entries({
      '2 + 3 * 4 ^ 0.5 - -1': '9',
      '1 / 3': '0.333333333333',
      '@t > 1 && !(@t == 3) || @t / 0': '1',
      'format("%s%%", upper(substr("abc", 1, -1)))': 'BC%',
      'case(exists(@t), "yes", "no")': 'yes',
      'timefmt(86399, "%a %e %b %Y, %r, week %V")': 'Thu  1 Jan 1970, 11:59:59 PM, week 01',
      'parsetime("2 March 2001 01:00 +0100", "%d %B %Y %R %z")': '983491200',
      'split(" a ,, b")': ['a', 'b'],
    }),
  )('computes %s', (expression, result) => {
    const { run } = withValues('SCHEMA t NUMERIC', 2);
    expect(run('FT.AGGREGATE', 'i', '*', 'APPLY', expression, 'AS', 'r')[1].at(-1)).toEqual(result);
  });

  test('groups, reduces, sorts and limits', () => {
    const { run } = withValues('SCHEMA t NUMERIC', 1, 2, 3, 4, 6);
    const steps = 'APPLY @t%2 AS odd GROUPBY 1 @odd REDUCE SUM 1 @t AS sum REDUCE QUANTILE 2 @t 0.5 AS median';
    expect(run(`FT.AGGREGATE i * ${steps} SORTBY 2 @sum DESC LIMIT 0 1`)).toEqual([
      2,
      ['odd', '0', 'sum', '12', 'median', '4'],
    ]);
  });

  test('hands out its rows through a cursor, until that is spent, deleted or idle', () => {
    const { run, time } = withValues('SCHEMA t TAG', 'a', 'b\n', 'c');
    const open = () => run('FT.AGGREGATE i * LOAD 1 t WITHCURSOR COUNT 1 MAXIDLE 500');
    const [[first, id], [, deleted], [, idle]] = [open(), open(), open()];
    run('DEL 1');
    expect([first, run(`FT.CURSOR READ i ${id} COUNT 5`)]).toEqual([
      [3, ['t', 'a']],
      [[3, ['t', 'b\n'], ['t', 'c']], 0],
    ]);
    expect(run(`FT.CURSOR DEL i ${deleted}`)).toBe('OK');
    time.advance(700);
    for (const gone of [id, deleted, idle])
      expect(run(`FT.CURSOR READ i ${gone}`)).toEqual(refusal('Cursor not found'));
  });
});

test('FT.SPELLCHECK suggests words from the index and from dictionaries', () => {
  const { run } = withValues('SCHEMA t TEXT', 'hello', 'hello help');
  run('FT.DICTADD extra hell world');
  expect(run('FT.SPELLCHECK i "helo help" TERMS INCLUDE extra')).toEqual([
    [
      'TERM',
      'helo',
      [
        ['1', 'hello'],
        ['0.5', 'help'],
        ['0', 'hell'],
      ],
    ],
  ]);
  expect([run('FT.DICTDEL extra hell none'), run('FT.DICTDUMP extra')]).toEqual([1, ['world']]);
});

test('FT.CONFIG and CONFIG change the same settings', () => {
  const { run } = testServer();
  expect(run('FT.CONFIG SET default_dialect 2')).toBe('OK');
  expect(run('CONFIG GET search-default-dialect')).toEqual(['search-default-dialect', '2']);
  expect(run('FT.CONFIG GET DEFAULT*')).toEqual([['DEFAULT_DIALECT', '2']]);
  expect(run('FT.CONFIG SET DEFAULT_DIALECT 9')).toEqual(refusal('Invalid value'));
});

test.each([
  ['FT.CREATE j SCHEMA s GEOSHAPE', 'GEOSHAPE'],
  ['FT.CREATE j SCHEMA v VECTOR SVS-VAMANA 0', 'SVS-VAMANA'],
  ['FT.CREATE j LANGUAGE basque SCHEMA t TEXT', 'basque'],
  ['FT.HYBRID i SEARCH x', 'FT.HYBRID'],
  ['FT.PROFILE i SEARCH QUERY x', 'FT.PROFILE'],
  ['FT.SEARCH i x WITHSCORES EXPLAINSCORE', 'EXPLAINSCORE'],
])('%s is refused by name', (line, name) => {
  expect(withValues('SCHEMA t TEXT').run(line)).toEqual(refusal(`${name} is not supported`));
});

test('a jumble of syntax gets an answer or an error that is not internal', () => {
  const { run } = withValues(
    'SCHEMA t TEXT SORTABLE g TAG n NUMERIC p GEO v VECTOR FLAT 6 TYPE INT8 DIM 1 DISTANCE_METRIC IP',
  );
  run('HSET k t "fox owl" g a n 1 p 1,2 v x');
  const random = new Random(1);
  const jumble = (parts) => Array.from({ length: 1 + random.below(6) }, () => parts[random.below(parts.length)]);
  const query = String.raw`fox owl 1 ( ) | - ~ * % " ' \ $q @t: @g:{ } @n:[ @p:[1,2,3,km ] @n> =>{$slop:1} =>[KNN,1 @v $q] w'? é`;
  const expression =
    '@t @n @g 1 "%s" NULL , ) + == ! ^ split( substr( format( timefmt( month( to_str( geodistance( case(';
  const options =
    'SORTBY 1 2 @t @n n LIMIT RETURN LOAD * GROUPBY REDUCE TOLIST HIGHLIGHT SUMMARIZE WITHSORTKEYS WITHCURSOR';
  const replies = Array.from({ length: 1200 }, () => {
    const text = jumble(query.split(' ')).join('').replaceAll(',', ' ');
    const parameters = ['PARAMS', 2, 'q', 'x', 'DIALECT', 1 + random.below(3)];
    return [
      run(random.below(4) ? 'FT.SEARCH' : 'FT.EXPLAIN', 'i', text, ...parameters),
      run('FT.AGGREGATE', 'i', 'fox', 'APPLY', `${jumble(expression.split(' ')).join('')})`, 'AS', 'r'),
      run(random.below(2) ? 'FT.SEARCH' : 'FT.AGGREGATE', 'i', '*', ...jumble(options.split(' '))),
    ];
  }).flat();
  expect(replies.filter((reply) => /internal error/.test(String(reply)))).toEqual([]);
  expect(replies.filter((reply) => !(reply instanceof Error)).length).toBeGreaterThan(100);
});
