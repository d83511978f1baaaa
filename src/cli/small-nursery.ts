import { setFlagsFromString } from 'node:v8';

// The data is off the heap and what commands allocate dies young, so a larger young generation would only
// take memory. This module is imported first, because evaluating the others is what would make it grow.
setFlagsFromString('--semi-space-growth-factor=1');
