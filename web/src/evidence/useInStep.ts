import { useState } from "react";
import type { Segment } from "../api/types";
import { clamp } from "../lib/format";
import { carry, gap, holds, justInside, nearest, querySpan, refSpan } from "./alignment";
import { usePlayhead } from "./usePlayhead";

/** The reference follows the upload through the matched stretches, unless it is set free. */
export function useInStep(segments: Segment[], queryDuration: number, refDuration: number) {
  const [chosen, setChosen] = useState(segments[0]);
  const [freeOffset, setFreeOffset] = useState<number | null>(null);
  const playhead = usePlayhead(queryDuration, chosen ? justInside(querySpan(chosen)) : 0);
  const { time } = playhead;

  const closest = nearest(chosen ? [chosen, ...segments] : [], (one) => gap(querySpan(one), time));
  const followed = closest ? carry(time, querySpan(closest), refSpan(closest)) : time;
  const inStep = freeOffset === null && closest && holds(querySpan(closest), time);

  function follow(to: number, segment = chosen) {
    setChosen(segment);
    setFreeOffset(null);
    playhead.seek(to);
  }

  /** Any two moments side by side. Those close to a matched pair snap to it. */
  function pair(query: number, reference: number) {
    const near = (one: Segment) =>
      holds(querySpan(one), query) &&
      Math.abs(carry(query, querySpan(one), refSpan(one)) - reference) <= refDuration / 30;
    const segment = segments.find(near);
    follow(query, segment);
    if (!segment) setFreeOffset(reference - query);
  }

  function seekReference(to: number) {
    const segment = segments.find((one) => holds(refSpan(one), to));
    if (segment) follow(carry(to, refSpan(segment), querySpan(segment)), segment);
    else setFreeOffset(to - time);
  }

  return {
    playhead,
    refTime: clamp(freeOffset === null ? followed : time + freeOffset, refDuration),
    current: inStep ? closest : undefined,
    free: freeOffset !== null,
    follow,
    pair,
    seekReference,
  };
}
