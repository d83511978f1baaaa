import { steps as caching } from './caching/steps.ts';
import { steps as encodings } from './encodings/steps.ts';
import { steps as expiry } from './expiry/steps.ts';
import { steps as failover } from './failover/steps.ts';
import { steps as locks } from './locks/steps.ts';
import { steps as persistence } from './persistence/steps.ts';
import { steps as replication } from './replication/steps.ts';

/** Every lesson's steps, in the order of the course. */
export const STEPS = { encodings, expiry, persistence, replication, failover, caching, locks };

export type LessonId = keyof typeof STEPS;
