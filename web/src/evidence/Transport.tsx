import { Pause, Play, Volume2, VolumeX } from "lucide-react";
import { useState } from "react";
import { url } from "../api/client";
import { useHotkeys } from "../lib/useHotkeys";
import { Key } from "../ui/Key";
import type { Source } from "./sources";
import { useFollower } from "./useFollower";
import type { Playhead } from "./usePlayhead";

/** The upload itself if the browser can play its sound, and otherwise the server's rendition. */
const RENDITIONS = ["original", "sound"];

function SoundButton({ source, playhead }: { source: Source; playhead: Playhead }) {
  const [heard, setHeard] = useState(false);
  const [attempt, setAttempt] = useState(0);
  const audio = useFollower<HTMLAudioElement>(playhead.time, playhead.playing);
  const rendition = RENDITIONS[attempt];
  const toggle = () => setHeard(!heard);
  useHotkeys({ m: toggle });
  return (
    <>
      <button aria-keyshortcuts="M" disabled={!rendition} onClick={toggle}>
        {heard && rendition ? <Volume2 size={16} /> : <VolumeX size={16} />}
        {!rendition ? "No sound" : heard ? "Mute" : "Listen"}
        <Key>M</Key>
      </button>
      {heard && rendition && (
        <audio
          ref={audio.ref}
          src={url(`${source.path}/${rendition}`)}
          preload="auto"
          onError={() => setAttempt(attempt + 1)}
        />
      )}
    </>
  );
}

export function Transport({ source, playhead }: { source: Source; playhead: Playhead }) {
  const { playing, toggle, duration } = playhead;
  useHotkeys({ " ": duration > 0 && toggle });
  if (!duration) return null;
  return (
    <>
      <button className="play" aria-keyshortcuts="Space" onClick={toggle}>
        {playing ? <Pause size={16} /> : <Play size={16} />}
        {playing ? "Pause" : "Play"}
        <Key>Space</Key>
      </button>
      {source.isUpload && !source.missing && <SoundButton source={source} playhead={playhead} />}
    </>
  );
}
