import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Button } from '../../src/ui/widgets/controls.tsx';
import { Icon } from '../../src/ui/widgets/icon.tsx';
import { type LessonId, STEPS } from '../lessons/steps.ts';
import { COURSE } from './course.ts';
import { Prose } from './prose.tsx';
import { ScriptEditor } from './script-editor.tsx';
import { Transcript } from './transcript.tsx';
import { useStep } from './use-step.ts';
import { type Language, WORDS } from './words.ts';

interface Props {
  readonly lesson: LessonId;
  readonly index: number;
  readonly language: Language;
  readonly linkToStep: (index: number) => string;
  readonly next: { readonly href: string; readonly title: string } | undefined;
  readonly hasRun: boolean;
  readonly onRun: (hasRun: boolean) => void;
}

const STATUS_COLOURS = {
  preparing: 'warn',
  ready: 'good',
  running: 'warn',
  done: 'good',
  stopped: 'muted',
  failed: 'bad',
};

export function LessonView({ lesson, index, language, linkToStep, next, hasRun, onRun }: Props): VNode {
  const { Picture, texts, scripts } = COURSE[lesson];
  const [words, text, step] = [WORDS[language], texts[language], STEPS[lesson][index]];
  const { title, intro, outcome, experiment } = text.steps[index];
  const { status, script, view, isStale, transcript, problem, ...controls } = useStep(lesson, index, hasRun);
  const isEdited = script !== step.script;
  const isIdle = status === 'ready' || status === 'done';

  const [page, scene] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  useEffect(() => void page.current?.scrollTo(0, 0), [lesson, index]);
  const run = (): void => {
    controls.run();
    onRun(true);
    // On a narrow screen the picture is below the script.
    if (scene.current && scene.current.getBoundingClientRect().top > innerHeight / 3) scene.current.scrollIntoView();
  };
  const stop = (): void => {
    controls.stop();
    onRun(false);
  };

  return (
    <div ref={page} class="lesson">
      <section class="brief">
        <header>
          <h1>{text.title}</h1>
          <nav class="step-links" aria-label={words.steps}>
            {text.steps.map((each, at) => (
              <a
                key={each.title}
                class="step-link"
                href={linkToStep(at)}
                title={each.title}
                aria-label={`${at + 1}. ${each.title}`}
                aria-current={at === index ? 'step' : undefined}
              >
                {at + 1}
              </a>
            ))}
          </nav>
        </header>
        <h2>{title}</h2>
        <Prose text={intro} />
        <ScriptEditor script={script} original={step.script} words={words} onEdit={controls.edit} onRun={run}>
          <Button
            kind="primary"
            icon={status === 'running' ? 'stop' : 'play'}
            onClick={status === 'running' ? stop : run}
          >
            {status === 'running' ? words.stop : hasRun ? words.runAgain : words.run}
          </Button>
          {next && (
            <a class="button" href={next.href}>
              {next.title}
              <Icon name="right" />
            </a>
          )}
        </ScriptEditor>
      </section>

      <div ref={scene} class="scene">
        <section class={isStale ? 'card stale-picture' : 'card'} aria-label={words.picture}>
          <header>
            <h3>{words.picture}</h3>
            <span class="step-status small" role="status">
              <span class={`dot ${STATUS_COLOURS[status]}`} />
              {words.status[status]}
            </span>
          </header>
          {view !== undefined && (
            <Picture view={view} labels={text.labels} act={isIdle ? controls.interject : undefined} />
          )}
        </section>
        {problem !== undefined && (
          <div class="notice bad" role="alert">
            <Icon name="warning" />
            {problem}
          </div>
        )}
        <Transcript lines={transcript} words={words} />
      </div>

      <section class="debrief">
        {status === 'done' && (
          <div class="outcome">
            <h3>{isEdited ? words.outcomeUnedited : words.outcome}</h3>
            <Prose text={outcome} />
          </div>
        )}
        {hasRun && (
          <div>
            <h3>{words.experiment}</h3>
            <Prose text={experiment} />
          </div>
        )}
        <div>
          <h3>{words.sources}</h3>
          <ul class="sources">
            {step.sources.map((path) => (
              <li key={path}>
                <a class="mono" href={`source/${path}.html`} target="_blank" rel="noreferrer">
                  {path}
                </a>
              </li>
            ))}
          </ul>
        </div>
        <details>
          <summary>{words.help}</summary>
          <Prose text={scripts === 'commands' ? words.commandHelp : words.programHelp} />
          <Prose text={text.help} />
          <Prose text={words.rerunHelp} />
        </details>
      </section>
    </div>
  );
}
