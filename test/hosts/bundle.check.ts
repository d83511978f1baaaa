import { expect, test } from 'vitest';
import { testServer } from '../support/test-server.ts';

test("this project's tests get the built code, whose private members have become plain ones", () => {
  expect(Object.keys(testServer().engine.connections.sendQueue)).toContain('timer$SendQueue');
});
