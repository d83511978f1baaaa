import { expect, onTestFinished, test } from 'vitest';
import { deleteInBatches, findBigKeys } from '../../src/toolkit/index.ts';
import { createServer } from '../support/embedded-server.ts';

// Apart from the suite for big keys, which also runs against a Redis without arrays.
test.each(['5000000000000000', '18446744073709551000'])(
  'an array from index %s is found and deleted',
  async (first) => {
    const server = await createServer();
    onTestFinished(() => server.close());
    await server.call('ARSET', 'big', first, ...Array.from({ length: 150 }, (_, index) => index));
    expect(await findBigKeys(server, { minElements: 100 })).toMatchObject([{ key: 'big', type: 'array', length: 150 }]);
    expect(await deleteInBatches(server, 'big', { batchSize: 40 })).toBe(150);
    expect(await server.call('EXISTS', 'big')).toBe(0);
  },
);
