import type { VNode } from 'preact';
import { hashOf } from '../../src/ui/site/place.ts';
import { useSite } from '../../src/ui/site/site.tsx';
import { Choice } from '../../src/ui/widgets/controls.tsx';
import { type LessonId, STEPS } from '../lessons/steps.ts';
import { COURSE } from './course.ts';
import { LessonView } from './lesson-view.tsx';
import { type Language, WORDS } from './words.ts';
import './lessons.css';

const LESSON_IDS = Object.keys(STEPS) as LessonId[];

/** Its place is in the address, as in `#/lessons?lesson=locks&step=3&lang=zh`, with `ran` once the step has been run. */
export function LessonsScreen(): VNode {
  const { place, go } = useSite();
  const lesson = LESSON_IDS.find((id) => id === place.lesson) ?? LESSON_IDS[0];
  const index = Math.max(
    0,
    STEPS[lesson].findIndex((_, at) => String(at + 1) === place.step),
  );
  const language: Language = (place.lang ?? navigator.language).startsWith('zh') ? 'zh' : 'en';
  const words = WORDS[language];
  const linkTo = (id: LessonId, at: number): string =>
    hashOf({ ...place, screen: 'lessons', lesson: id, step: String(at + 1), ran: undefined });
  const nextLesson = LESSON_IDS[LESSON_IDS.indexOf(lesson) + 1];
  const nextStep =
    index + 1 < STEPS[lesson].length ? { href: linkTo(lesson, index + 1), title: words.nextStep } : undefined;

  return (
    <div class="lessons" lang={language === 'zh' ? 'zh-Hans' : 'en'}>
      <header>
        <nav aria-label={words.lessons}>
          {LESSON_IDS.map((id, at) => (
            <a
              key={id}
              href={linkTo(id, 0)}
              aria-label={COURSE[id].texts[language].title}
              aria-current={id === lesson ? 'page' : undefined}
            >
              <span class="lesson-number">{at + 1}</span>
              <span class="lesson-name">{COURSE[id].texts[language].name}</span>
            </a>
          ))}
        </nav>
        <Choice
          label={words.language}
          options={{ en: 'EN', zh: '中文' }}
          value={language}
          onChange={(lang) => go({ lang })}
        />
      </header>
      <LessonView
        lesson={lesson}
        index={index}
        language={language}
        linkToStep={(at) => linkTo(lesson, at)}
        next={nextStep ?? (nextLesson && { href: linkTo(nextLesson, 0), title: words.nextLesson })}
        hasRun={place.ran !== undefined}
        onRun={(hasRun) => go({ ran: hasRun ? '1' : undefined }, 'replace')}
      />
    </div>
  );
}
