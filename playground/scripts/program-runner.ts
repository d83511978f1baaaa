import * as toolkit from '../../src/toolkit/index.ts';
import { sleep } from './sleep.ts';
import type { Audience } from './stage.ts';

const AsyncFunction = (async () => {}).constructor as FunctionConstructor;

/** Runs a script of JavaScript. It sees the names in `scope`, all of `respite/toolkit`, `sleep` and `console.log`. */
export async function runProgram(script: string, scope: object, audience: Audience): Promise<void> {
  const log = (...values: unknown[]): void => audience.print({ kind: 'reply', text: values.map(textOf).join(' ') });
  const names = { ...toolkit, sleep, console: { log }, ...scope };
  // In a block of its own, the script may declare any of those names again.
  await new AsyncFunction(...Object.keys(names), `'use strict'; {${script}\n}`)(...Object.values(names));
}

function textOf(value: unknown): string {
  if (typeof value !== 'object' || value instanceof Error) return String(value);
  return JSON.stringify(value, (_, each) => (typeof each === 'bigint' ? String(each) : each));
}
