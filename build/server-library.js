export * from '../src/index.ts';
export * from '../src/testing/index.ts';
