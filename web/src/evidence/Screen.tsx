import { AudioLines, ImageOff } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import type { Region } from "../api/types";
import { percent } from "../lib/format";
import { Picture } from "./Picture";
import type { Source } from "./sources";

interface Props {
  label: string;
  source: Source;
  time: number;
  playing: boolean;
  region?: Region;
  /** Shown over a dimmed picture. */
  remark?: string;
  children?: ReactNode;
}

function Outline({ region: [left, top, right, bottom] }: { region: Region }) {
  const inset = [top, 1 - right, 1 - bottom, left].map(percent).join(" ");
  return <span className="outline" role="img" aria-label="The matched region" style={{ inset }} />;
}

function Content({ source, time, playing, region }: Props) {
  if (source.loading) return <span className="spinner" />;
  if (source.missing || source.kind === "sound") {
    const Icon = source.missing ? ImageOff : AudioLines;
    const sound = source.isUpload ? "Sound only." : "Sound only. A reference keeps no recording.";
    return (
      <p className="absent">
        <Icon size={26} strokeWidth={1.5} />
        {source.missing ?? sound}
      </p>
    );
  }
  return (
    <div className="canvas" style={{ "--ratio": source.width / source.height } as CSSProperties}>
      <Picture key={source.path} source={source} time={time} playing={playing} />
      {region && <Outline region={region} />}
    </div>
  );
}

export function Screen(props: Props) {
  const { label, source, remark, children } = props;
  return (
    <figure className="screen">
      <figcaption>
        <span className="label">{label}</span>
        <span className="name" title={source.name}>
          {source.name}
        </span>
      </figcaption>
      <div className="stage">
        <Content {...props} />
        {remark && !source.missing && <span className="remark">{remark}</span>}
      </div>
      {children}
    </figure>
  );
}
