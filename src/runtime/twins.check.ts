// The compiler resolves `#runtime/…` as Node does. This makes it check that a browser has the same routines.
import * as bytes from './browser/bytes.ts';
import * as hashes from './browser/hashes.ts';
import * as paths from './browser/paths.ts';
import * as timers from './browser/timers.ts';
import * as toolkit from './browser/toolkit.ts';

bytes satisfies Omit<typeof import('./node/bytes.ts'), 'asBuffer'>;
hashes satisfies typeof import('./node/hashes.ts');
paths satisfies typeof import('./node/paths.ts');
timers satisfies typeof import('./node/timers.ts');
toolkit satisfies typeof import('./node/toolkit.ts');
