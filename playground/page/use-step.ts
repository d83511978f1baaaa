import { useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { firstOnStage } from '../lessons/lesson.ts';
import type { StageName } from '../lessons/stages.ts';
import { type LessonId, STEPS } from '../lessons/steps.ts';
import { saveScript, scriptOf } from './edits.ts';
import { Player, type PlayerState, type StartingPoint } from './player.ts';

export interface StepControls extends Omit<PlayerState, 'shown'> {
  readonly script: string;
  /** What the step's stage looks like, once that is known. */
  readonly view: unknown;
  edit(script: string): void;
  run(): void;
  stop(): void;
  interject(script: string): void;
}

function startingPointOf(lesson: LessonId, index: number): StartingPoint {
  const first = firstOnStage(STEPS[lesson], index);
  const earlier = Array.from({ length: index - first }, (_, at) => scriptOf(lesson, first + at));
  return { stage: STEPS[lesson][first].stage as StageName, earlier };
}

/** Brings the servers to a step, and through it if it had been run before a reload. */
export function useStep(lesson: LessonId, index: number, hasRun: boolean): StepControls {
  const [, redraw] = useState<unknown>(undefined);
  const player = useMemo(() => new Player(redraw), []);
  const point = startingPointOf(lesson, index);
  const script = scriptOf(lesson, index);
  useEffect(() => () => player.stop(), [player]);
  useLayoutEffect(() => (hasRun ? player.run(point, script, false) : player.prepare(point)), [lesson, index]);
  const { shown, ...state } = player.state;
  return {
    ...state,
    script,
    view: shown?.stage === point.stage ? shown.view : undefined,
    edit(edited) {
      saveScript(lesson, index, edited);
      redraw(edited);
    },
    run: () => player.run(point, scriptOf(lesson, index), true),
    stop: () => player.stop(),
    interject: (other) => player.interject(other),
  };
}
