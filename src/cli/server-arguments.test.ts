import { expect, test } from 'vitest';
import { parseServerArguments } from './server-arguments.ts';

test.each([
  [['--port', '1', '--bind', 'a', '-b'], 'port "1"\nbind "a" "-b"'],
  [['--logfile', '--odd', '--hz', '1'], 'logfile "--odd"\nhz "1"'],
  [['--port=7000', '--masterauth=a=b c', '--save='], 'port "7000"\nmasterauth "a=b c"\nsave ""'],
  [['--bind', 'a', '-p', '1', '-p2', '--save', '-p=3'], 'bind "a"\nport "1"\nport "2"\nsave ""\nport "3"'],
  [['--masterauth', '-p', '--logfile', '--a=b', '--dir', '--help'], 'masterauth "-p"\nlogfile "--a=b"\ndir "--help"'],
  [['--hz 5', '--port', '1'], 'hz 5\nport "1"'],
  [['--save', '--hz', '1', '--save'], 'save ""\nhz "1"\nsave ""'],
  [['--masterauth', 'a\nport 1'], 'masterauth "a\\nport 1"'],
  [['--masterauth', 'é'], 'masterauth "\\xc3\\xa9"'],
])('%j stands for the lines %j', (argv, directives) => {
  expect(parseServerArguments(argv)).toEqual({
    configFile: undefined,
    readsStdin: false,
    isSentinel: false,
    directives,
  });
});

test('--help counts after other arguments too', () => {
  expect(parseServerArguments(['a.conf', '--port', '1', '--help']).asksFor).toBe('help');
});

test('--sentinel takes no value, wherever it stands', () => {
  expect(parseServerArguments(['s.conf', '--sentinel', '--port', '1'])).toMatchObject({
    isSentinel: true,
    directives: 'port "1"',
  });
});

test('a first word is the config file, and a dash at either end is standard input', () => {
  expect(parseServerArguments(['a.conf', '--hz', '1', '-'])).toEqual({
    configFile: 'a.conf',
    readsStdin: true,
    isSentinel: false,
    directives: 'hz "1"',
  });
  expect(parseServerArguments(['-', '--hz', '1']).readsStdin).toBe(true);
});
