import { setFlagsFromString } from 'node:v8';

// A command passes through many small accessors, and V8's usual budget runs out halfway through them.
setFlagsFromString('--max-inlined-bytecode-size-cumulative=4600');
