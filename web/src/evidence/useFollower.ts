import { useEffect, useRef } from "react";

/** Seconds that an element may drift from the clock: seeking more often would make it stutter. */
const DRIFT = { playing: 0.3, paused: 0.02 };

/** Keeps a `<video>` or `<audio>` on the page's clock. */
export function useFollower<T extends HTMLMediaElement>(time: number, playing: boolean) {
  const ref = useRef<T>(null);
  useEffect(() => {
    const media = ref.current;
    if (!media) return;
    const drift = Math.abs(media.currentTime - time);
    if (playing ? drift > DRIFT.playing && !media.seeking : drift > DRIFT.paused) {
      media.currentTime = time;
    }
    // A file that can't play says so through its `error` event.
    if (playing && media.paused && !media.ended) media.play().catch(() => {});
    if (!playing) media.pause();
  });
  return ref;
}
