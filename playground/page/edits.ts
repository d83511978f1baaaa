// The reader's changes to the scripts, which outlive a reload.
import { type LessonId, STEPS } from '../lessons/steps.ts';

const keyOf = (lesson: LessonId, index: number): string => `respite-playground ${lesson} ${index + 1}`;

export function scriptOf(lesson: LessonId, index: number): string {
  return localStorage.getItem(keyOf(lesson, index)) ?? STEPS[lesson][index].script;
}

export function saveScript(lesson: LessonId, index: number, script: string): void {
  if (script === STEPS[lesson][index].script) localStorage.removeItem(keyOf(lesson, index));
  else localStorage.setItem(keyOf(lesson, index), script);
}
