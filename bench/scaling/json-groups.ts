import type { Group } from './case.ts';

const n = 5000;
// A brace would be repeated, so an empty object is made by a script.
const NEW_OBJECT = "EVAL return(redis.call('JSON.SET','o','$',string.char(123,125))) 0";

export const JSON_GROUPS: Group[] = [
  {
    name: 'JSON objects',
    n,
    given: `${NEW_OBJECT}; each JSON.SET o $.k# #`,
    lines: {
      1: ['JSON.OBJLEN o; JSON.TYPE o; JSON.DEBUG MEMORY o; MEMORY USAGE o'],
      'log n': [
        'JSON.GET o $.k#; JSON.MGET o o .k#',
        'JSON.NUMINCRBY o $.k# 1; JSON.NUMMULTBY o $.k# 1; JSON.NUMPOWBY o $.k# 1; JSON.CLEAR o $.k#',
        'JSON.DEL o $.k#; JSON.SET o $.k# true; JSON.TOGGLE o $.k#; JSON.MERGE o $.k# #; JSON.MSET o $.k# #',
      ],
      n: ['JSON.GET o; JSON.OBJKEYS o; JSON.RESP o', 'JSON.GET o $..x; JSON.GET o $[?(@==#)]', 'JSON.GET o <.k#>'],
      'n log n': ['JSON.NUMINCRBY o $.* 0', 'COPY o x; JSON.DEL x $.*'],
    },
  },
  {
    name: 'JSON arrays',
    n,
    given: 'JSON.SET a $ []; JSON.ARRAPPEND a $ <#>; JSON.SET s $ "{abcdefgh}"',
    lines: {
      1: ['JSON.ARRLEN a; JSON.STRLEN s', 'JSON.STRAPPEND s "x"'],
      'log n': [
        'JSON.GET a $[#]; JSON.SET a $[#] #',
        'JSON.ARRAPPEND a $ 1; JSON.ARRPOP a',
        'JSON.ARRINSERT a $ # 1; JSON.ARRPOP a $ #',
        'JSON.ARRAPPEND a $ 1; JSON.ARRTRIM a $ 1 -1',
      ],
      n: [
        'JSON.ARRINDEX a $ -1',
        'JSON.SET x $ [{1,}1]; JSON.ARRINSERT x $ 1 <#>; JSON.ARRTRIM x $ 0 0; JSON.FORGET x',
        'JSON.SET x $ ["{aaaaaaaa}!"]; JSON.GET x $[?(@=~"^(a+)+$")]; DEL x',
      ],
    },
  },
];
