import type { Scenario } from '../simulation.ts';
import { clusterBus } from './cluster-bus.ts';
import { pipelining } from './pipelining.ts';

/** Each scenario, and how many seeds of it the test suite runs. */
export const SCENARIOS: Record<string, { readonly run: Scenario; readonly testedSeeds: number }> = {
  'cluster-bus': { run: clusterBus, testedSeeds: 40 },
  pipelining: { run: pipelining, testedSeeds: 30 },
};
