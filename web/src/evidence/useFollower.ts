import { useEffect, useRef, useState } from "react";
import { useHold } from "./usePlayhead";

/** Seconds that an element may drift from the clock: seeking more often would make it stutter. */
const DRIFT = { playing: 0.3, paused: 0.02 };

/** Keeps a `<video>` or `<audio>` on the page's clock. `settled` is false while it catches up. */
export function useFollower<T extends HTMLMediaElement>(time: number, playing: boolean) {
  const ref = useRef<T>(null);
  const sought = useRef(NaN);
  const [settled, setSettled] = useState(false);
  useHold(!settled);
  useEffect(() => {
    const media = ref.current;
    if (!media) return setSettled(true);
    const follow = () => {
      // A seek before the first frame has loaded can leave that frame on screen.
      const ready = media.readyState >= media.HAVE_CURRENT_DATA && !media.seeking;
      const drift = Math.abs(media.currentTime - Math.min(time, media.duration));
      const astray = drift > (playing ? DRIFT.playing : DRIFT.paused);
      // One seek for each time, because a browser may land a little off.
      const seeks = ready && astray && sought.current !== time;
      if (seeks) media.currentTime = sought.current = time;
      setSettled(ready && !seeks);
      // A file that can't play says so through its `error` event.
      if (playing && media.paused && !media.ended) media.play().catch(() => {});
      if (playing) sought.current = NaN;
      else media.pause();
    };
    follow();
    const listening = new AbortController();
    for (const event of ["canplay", "seeked"])
      media.addEventListener(event, follow, { signal: listening.signal });
    return () => listening.abort();
  });
  return { ref, settled };
}
