import { expect, test } from 'vitest';
import { asIpAddress, hostOf } from './ip-address.ts';

test('an IP address gets its usual spelling, and nothing else passes for one', () => {
  expect(['127.0.0.1', '0:0::1', 'FE80::A'].map(asIpAddress)).toEqual(['127.0.0.1', '::1', 'fe80::a']);
  for (const text of ['', 'localhost', '1.2.3', '1.2.3.4.', '1.2.3.256', '01.2.3.4', ':::', '::1]/x['])
    expect(asIpAddress(text)).toBeUndefined();
});

test('an address loses its port and its brackets', () => {
  expect(['127.0.0.1:6379', '[::1]:6379'].map(hostOf)).toEqual(['127.0.0.1', '::1']);
});
