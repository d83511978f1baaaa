// What the page and the worker that holds a stage say to each other.
import type { StageName } from '../lessons/stages.ts';
import type { TranscriptLine } from '../scripts/stage.ts';

/** The page sends the next one only when this one has ended. */
export type StageRequest =
  | { readonly kind: 'start'; readonly stage: StageName }
  | { readonly kind: 'run'; readonly script: string; readonly isWatching: boolean };

export type StageNews =
  | { readonly kind: 'view'; readonly view: unknown }
  | { readonly kind: 'line'; readonly line: TranscriptLine }
  | { readonly kind: 'ended'; readonly problem?: string };
