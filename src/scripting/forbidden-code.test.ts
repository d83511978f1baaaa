import { expect, onTestFinished, test, vi } from 'vitest';
import { testServer } from '../../test/support/test-server.ts';

test('where generated code is forbidden, FUNCTION LOAD and EVAL say so, and the server goes on', () => {
  const { run } = testServer();
  // What the constructor does under --disallow-code-generation-from-strings.
  const refuse = () => {
    throw new EvalError('Code generation from strings disallowed for this context');
  };
  vi.stubGlobal('Function', new Proxy(Function, { construct: refuse }));
  onTestFinished(() => void vi.unstubAllGlobals());
  const library = "#!lua name=lib\nredis.register_function('f', function() return 1 end)";
  expect(run('FUNCTION', 'LOAD', library).message).toContain('generated code is forbidden');
  expect(run('EVAL', 'return 1', 0).message).toContain('generated code is forbidden');
  expect([run('FUNCTION LIST'), run('SET k v')]).toEqual([[], 'OK']);
});
