import type { Family } from '../family.ts';

// Whatever is drawn after MULTI is queued, and a client's own writes break its WATCH as another's would.
export const transactions: Family = {
  multi: { weight: 2, args: () => [] },
  exec: { weight: 0.3, args: () => [] },
  discard: { weight: 0.2, args: () => [] },
  watch: { weight: 2, args: (d) => d.keys() },
  unwatch: { weight: 0.3, args: () => [] },
};
