import type { Scenario } from '../simulation.ts';
import { pipelining } from './pipelining.ts';

/** Each scenario, and how many seeds of it the test suite runs. */
export const SCENARIOS: Record<string, { readonly run: Scenario; readonly testedSeeds: number }> = {
  pipelining: { run: pipelining, testedSeeds: 30 },
};
