import type { Segment, Span } from "../api/types";

const SLACK = 0.05;

export const querySpan = (one: Segment): Span => ({ start: one.query_start, end: one.query_end });
export const refSpan = (one: Segment): Span => ({ start: one.ref_start, end: one.ref_end });

export const holds = ({ start, end }: Span, time: number) =>
  start - SLACK <= time && time <= end + SLACK;

/** The moment of `to` that is as far through it as `time` is through `from`. */
export function carry(time: number, from: Span, to: Span): number {
  const share = from.end > from.start ? (time - from.start) / (from.end - from.start) : 0;
  return to.start + Math.min(Math.max(share, 0), 1) * (to.end - to.start);
}

/** A little way in, because the first frame of a stretch is often a cut or a fade. */
export const justInside = ({ start, end }: Span) => start + Math.min(1, (end - start) / 4);

export function nearest<T>(items: T[], distance: (item: T) => number): T | undefined {
  return items.reduce<T | undefined>(
    (best, item) => (best === undefined || distance(item) < distance(best) ? item : best),
    undefined,
  );
}

export const gap = ({ start, end }: Span, time: number) => Math.max(start - time, time - end, 0);
