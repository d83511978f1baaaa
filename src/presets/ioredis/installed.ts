import type * as ioredis from 'ioredis';
import { findJest } from '../jest-runtime.ts';

/** Named by its file, since a runner may map the name 'ioredis' to this very module. */
const MAIN_FILE = 'ioredis/built/index.js';

/** The application's own ioredis, past any mock of it. The module is the class, with the other exports on it. */
export const installed = (findJest()?.requireActual ?? require)(MAIN_FILE) as typeof ioredis.Redis & typeof ioredis;
