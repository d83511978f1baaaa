import type { StageName } from './stages.ts';

export interface Step {
  /** A step that names a stage starts on fresh servers. Any other goes on from the step before it. */
  readonly stage?: StageName;
  readonly script: string;
  /** The files that do what the step shows, from the root of the repository. */
  readonly sources: readonly string[];
}

/** Words between backticks are shown as code. */
export interface StepText {
  readonly title: string;
  readonly intro: string;
  /** What the script does as it comes, for the reader who has just run it. */
  readonly outcome: string;
  /** A change that is worth making to the script. */
  readonly experiment: string;
}

export interface LessonText<Labels = unknown> {
  /** A word or two, for its tab. */
  readonly name: string;
  readonly title: string;
  /** What its scripts can use besides commands. */
  readonly help: string;
  readonly steps: readonly StepText[];
  /** The words in its pictures. */
  readonly labels: Labels;
}

export interface PictureProps<View, Labels> {
  readonly view: View;
  readonly labels: Labels;
  /** Runs a script for a button of the picture. It is undefined while another runs. */
  readonly act: ((script: string) => void) | undefined;
}

/** The index of the step with which the stage of this one starts. */
export function firstOnStage(steps: readonly Step[], index: number): number {
  return steps.findLastIndex(({ stage }, at) => at <= index && stage !== undefined);
}
