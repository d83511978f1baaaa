// This module is imported first, because evaluating the others is what would make the young generation grow.
import { setFlagsFromString } from 'node:v8';

/** The V8 of Node 20. Another may lack a flag, which it complains of, or be slower for it. */
const MEASURED_V8 = '11.3.';

const FLAGS = [
  // The data is off the heap and what commands allocate dies young, so a larger young generation would only take memory.
  '--semi-space-growth-factor=1',
  // Collecting it takes a tenth of a millisecond, but on a busy machine a helper thread can keep it waiting for several.
  '--no-parallel-scavenge',
  // A command passes through many small accessors, and V8's usual budget runs out halfway through them. This makes a warm
  // server 7% faster. At 4600 it gains 2% more, but compiling takes a fresh server a sixth more CPU.
  '--max-inlined-bytecode-size-cumulative=2000',
];

if (process.versions.v8.startsWith(MEASURED_V8) && !process.versions.bun)
  for (const flag of FLAGS) setFlagsFromString(flag);
