import type { Pages } from './pages.ts';
import { CLASS_COUNT } from './size-classes.ts';
import { type Span, WHOLE } from './span.ts';

/** Long work that rests at each `yield`. The data may have changed by the time it goes on. */
export type Walk<Result = void> = Generator<void, Result, void>;

/** Takes a walk, if there is one, to its end without resting. */
export function finishWalk<Result>(walk: Walk<Result>): Result;
export function finishWalk(walk: Walk | undefined): void;
export function finishWalk(walk: Walk<unknown> | undefined): unknown {
  for (;;) {
    const step = walk?.next();
    if (step?.done !== false) return step?.value;
  }
}

export class EvacuationPlan {
  /** At the time of the plan. */
  allocationCount = 0;
  /** The spans that are to be emptied. */
  markedBytes = 0;
  /** Those of them whose contents fit into the free slots of other slabs. */
  surplusBytes = 0;
}

/**
 * Chooses the spans to empty, from the highest down: a slab whose contents fit into the other slabs of
 * its class, and any span that fits into a gap below it. What moves only ever fills a hole, so the
 * copying is bounded by the waste, and the free space ends up in one piece at the top. A large allocation
 * that fits no gap slides into the one next to it.
 */
export function* planEvacuation(pages: Pages, mark: (span: Span) => void): Walk<EvacuationPlan> {
  const plan = new EvacuationPlan();
  const freeSlots: number[] = new Array(CLASS_COUNT).fill(0);
  for (const page of [...pages.divided]) {
    for (const { sizeClass, slotCount, usedSlots } of page.usedSpans()) {
      if (sizeClass !== WHOLE) freeSlots[sizeClass] += slotCount - usedSlots;
      plan.allocationCount += sizeClass === WHOLE ? 1 : usedSlots;
    }
    yield;
  }
  // A gap that a span is planned to move into is taken for the length of the plan, so that it counts once.
  const gaps = new Set<Span>();
  try {
    for (const page of [...pages.divided].reverse()) {
      for (const span of page.usedSpans()) {
        if (gaps.has(span) || (span.sizeClass !== WHOLE && span.usedSlots === 0)) continue;
        if (span.sizeClass !== WHOLE && freeSlots[span.sizeClass] >= span.slotCount) {
          freeSlots[span.sizeClass] -= span.slotCount;
          plan.surplusBytes += span.bytes;
        } else {
          const gap = pages.findBelow(span);
          if (gap) gaps.add(pages.take(gap, span.chunkCount, WHOLE));
          else if (!page.isRetiring && !pages.canSlide(span)) {
            // A gap may reach it yet, when the one below it slides.
            if (span.sizeClass === WHOLE) mark(span);
            continue;
          }
        }
        plan.markedBytes += span.bytes;
        mark(span);
      }
      yield;
    }
  } finally {
    for (const gap of gaps) pages.give(gap);
  }
  return plan;
}
