import { useEffect, useState } from "react";
import { clamp } from "../lib/format";

const TICK_MS = 40;
const holds = new Set<object>();

/** Stops the clock while a side is loading or seeking, or a slow one would never catch up. */
export function useHold(waiting: boolean) {
  useEffect(() => {
    const hold = {};
    if (waiting) holds.add(hold);
    return () => void holds.delete(hold);
  }, [waiting]);
}

/** The clock that every picture and sound on the page follows. */
export function usePlayhead(duration: number, start = 0) {
  const [time, setTime] = useState(start);
  const [playing, setPlaying] = useState(false);
  const ended = time >= duration;
  if (playing && ended) setPlaying(false);

  useEffect(() => {
    if (!playing) return;
    let last = performance.now();
    const timer = setInterval(() => {
      const passed = (performance.now() - last) / 1000;
      last += passed * 1000;
      if (!holds.size) setTime((before) => clamp(before + passed, duration));
    }, TICK_MS);
    return () => clearInterval(timer);
  }, [playing, duration]);

  function toggle() {
    if (ended) setTime(0);
    setPlaying(!playing);
  }
  return {
    time,
    playing,
    duration,
    toggle,
    seek: (to: number) => setTime(clamp(to, duration)),
    /** `seek`, for when the file is about to change to one whose length isn't known yet. */
    jump: setTime,
  };
}

export type Playhead = ReturnType<typeof usePlayhead>;
