import { quote } from '../../src/protocol/words.ts';
import type { Words } from './family.ts';
import { type Difference, NO_REPLY } from './player.ts';
import type { Step } from './sequence.ts';
import { render } from './shape.ts';

const MAX_SHOWN_STEPS = 60;
const MAX_SHOWN_CHARS = 600;

/** Drops ever smaller runs of steps, for as long as the same command still gets different replies. */
export async function shrink(
  found: Difference,
  play: (steps: Step[]) => Promise<Difference | undefined>,
  budgetMs: number,
): Promise<Difference> {
  const deadlineMs = performance.now() + budgetMs;
  let best = found;
  const goesOn = (): boolean => best.subject.type !== NO_REPLY && performance.now() < deadlineMs;
  const tryWith = async (steps: Step[]): Promise<boolean> => {
    const again = await play(steps);
    if (again?.words[0] !== found.words[0] && again?.subject.type !== NO_REPLY) return false;
    best = again as Difference;
    return true;
  };
  // Keys are few and often replaced, so the cause is mostly near the end.
  for (let size = 1; size < best.history.length && goesOn(); size *= 4) {
    if (await tryWith(best.history.slice(-size))) break;
  }
  for (let size = best.history.length >> 1; size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let end = best.history.length - 1; end > 0 && goesOn(); end = Math.min(end - size, best.history.length - 1))
      await tryWith(best.history.toSpliced(Math.max(end - size, 0), Math.min(size, end)));
  }
  return best;
}

/** The commands are written so that they can be piped to `respite cli`. */
export function describeDifference({ history, words, subject, reference }: Difference): string {
  const lines = history.slice(-MAX_SHOWN_STEPS).map(describeStep);
  if (history.length > MAX_SHOWN_STEPS) lines.unshift(`(${history.length - MAX_SHOWN_STEPS} steps before these)`);
  if (lines.at(-1) !== describeWords(words)) lines.push(`(the replies to ${describeWords(words)})`);
  const [ours, theirs] = [subject, reference].map(render);
  let same = 0;
  while (same < ours.length && ours[same] === theirs[same]) same++;
  const start = ours.length > MAX_SHOWN_CHARS ? Math.max(same - MAX_SHOWN_CHARS / 2, 0) : 0;
  const excerpt = (text: string): string => `${start > 0 ? '...' : ''}${text.slice(start, start + MAX_SHOWN_CHARS)}`;
  return [...lines, `respite: ${excerpt(ours)}`, `Redis:   ${excerpt(theirs)}`].join('\n');
}

function describeStep(step: Step): string {
  if ('words' in step) return describeWords(step.words);
  return step.restart ? `(audit, and restart from the ${step.restart})` : '(audit)';
}

function describeWords(words: Words): string {
  return words.map((word) => (/^[!#-&(-[\]-~]+$/.test(word) ? word : quote(word))).join(' ');
}
