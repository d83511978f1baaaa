import { expect, test } from 'vitest';
import { isAsRecorded, type Rule } from './recorded-replies.ts';

const resp = (words: string) => `${words.replaceAll(' ', '\r\n')}\r\n`;

test.each<[string, string, Rule, boolean]>([
  [':1', '+1', {}, false],
  ['$-1', '*-1', {}, false],
  ['*2 :1 :2', '*2 :2 :1', {}, false],
  ['~2 :1 :2', '~2 :2 :1', {}, true],
  ['%2 +a :1 +b :2', '%2 +b :2 +a :1', {}, true],
  ['%2 +a :1 +b :2', '%2 +b :1 +a :2', {}, false],
  ['*2 :1 :1', '*2 :1 :2', { unordered: 0 }, false],
  ['*2 :0 *2 :1 :2', '*2 :0 *2 :2 :1', { unordered: 1 }, true],
  ['*2 *0 :0', '*2 :0 *0', { unordered: 1 }, false],
  ['+[100.5]', '+[100]', { close: 0.01 }, true],
  ['+[102]', '+[100]', { close: 0.01 }, false],
  ['*4 +a :1 +b :2', '*4 +a *0 +b :2', { ignore: ['a'] }, true],
  ['*4 +a :1 +b :2', '*4 +a :1 +b :3', { ignore: ['a'] }, false],
  ['-ERR', ':1', { any: true }, false],
  ['-ONE', '-OTHER', { error: true }, true],
])('%s against %s with %j is %s', (reply, recorded, rule, verdict) => {
  expect(isAsRecorded(resp(reply), resp(recorded), rule)).toBe(verdict);
});
