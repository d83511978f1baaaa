import { expect, test } from 'vitest';
import { createServer } from '../../src/index.ts';

test.runIf(process.versions.deno).each([
  ['tls-protocols', 'TLSv1.3'],
  ['tls-ciphers', 'ECDHE-ECDSA-AES128-GCM-SHA256'],
  ['tls-ciphersuites', 'TLS_AES_128_GCM_SHA256'],
])('Deno would ignore %s, so it is refused there', async (name, value) => {
  const message = `Deno does not support ${name}`;
  await expect(createServer({ config: { [name]: value } })).rejects.toMatchObject({
    code: 'RESPITE_INVALID_CONFIG',
    message,
  });
  await using server = await createServer();
  await expect(server.call('CONFIG', 'SET', name, value)).rejects.toThrow(message);
  expect(await server.call('CONFIG', 'GET', name)).toEqual([name, '']);
});
