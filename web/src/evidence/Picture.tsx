import { useEffect, useState } from "react";
import { url } from "../api/client";
import { Filmstrip } from "./Filmstrip";
import type { Source } from "./sources";
import { useFollower } from "./useFollower";

const PATIENCE_MS = 4000;
const STILL_SIDE = 1280;

interface Props {
  source: Source;
  time: number;
  playing: boolean;
}

/** Regions and times only fit if the browser reads the file as the server did. */
const agrees = (video: HTMLVideoElement, source: Source) =>
  Math.abs(video.videoWidth / video.videoHeight - source.width / source.height) < 0.02 &&
  Math.abs(video.duration - source.duration) < 0.5;

/** The browser plays an upload itself where it can, which is smoother. */
function UploadedVideo({ source, time, playing }: Props) {
  const [playable, setPlayable] = useState<boolean | null>(null);
  const video = useFollower<HTMLVideoElement>(time, playing);
  useEffect(() => {
    const timer = setTimeout(() => setPlayable((known) => known ?? false), PATIENCE_MS);
    return () => clearTimeout(timer);
  }, []);
  if (playable === false) return <Filmstrip source={source} time={time} playing={playing} />;
  return (
    <>
      <video
        ref={video.ref}
        className="picture"
        src={url(`${source.path}/original`)}
        preload="auto"
        muted
        playsInline
        disablePictureInPicture
        onLoadedData={({ currentTarget }) => setPlayable(agrees(currentTarget, source))}
        onError={() => setPlayable(false)}
      />
      {!video.settled && <span className="spinner" />}
    </>
  );
}

function UploadedImage({ path }: { path: string }) {
  const [state, setState] = useState<"loading" | "shown" | "failed">("loading");
  if (state === "failed") return <p className="absent">The picture can't be shown.</p>;
  return (
    <>
      <img
        className="picture"
        alt=""
        src={url(`${path}/picture`, { side: STILL_SIDE })}
        onLoad={() => setState("shown")}
        onError={() => setState("failed")}
      />
      {state === "loading" && <span className="spinner" />}
    </>
  );
}

export function Picture(props: Props) {
  const { isUpload, kind, path } = props.source;
  if (!isUpload) return <Filmstrip {...props} />;
  if (kind === "video") return <UploadedVideo {...props} />;
  return <UploadedImage path={path} />;
}
