import { AudioLines, Film } from "lucide-react";
import type { Evidence, Span } from "../api/types";
import { clock, percent } from "../lib/format";

export interface Mark extends Span {
  lane: Evidence;
  tone: "match" | "current" | "ignored";
}

interface Props {
  label: string;
  duration: number;
  time: number;
  lanes: Evidence[];
  marks: Mark[];
  /** The times at which a new shot starts. */
  cuts?: number[];
  onSeek: (time: number) => void;
}

const LANE_ICONS = { picture: Film, sound: AudioLines };
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Timeline({ label, duration, time, lanes, marks, cuts = [], onSeek }: Props) {
  if (!duration) return null;
  const at = (moment: number) => percent(Math.min(moment / duration, 1));
  return (
    <div className="timeline">
      <div className="lane-names">
        {lanes.map((lane) => {
          const Icon = LANE_ICONS[lane];
          return <Icon key={lane} size={14} role="img" aria-label={`The ${lane} track`} />;
        })}
      </div>
      <div className="lanes">
        {lanes.map((lane) => (
          <div key={lane} className={`lane ${lane}-lane`}>
            {marks
              .filter((mark) => mark.lane === lane)
              .map(({ start, end, tone }, index) => (
                <i
                  key={index}
                  className={tone}
                  style={{ left: at(start), width: at(end - start) }}
                />
              ))}
            {lane === "picture" &&
              cuts.map((cut) => <i key={`at ${cut}`} className="cut" style={{ left: at(cut) }} />)}
          </div>
        ))}
        <span className="playhead" style={{ left: at(time) }} />
        <input
          type="range"
          aria-label={`${label} position`}
          aria-valuetext={`${clock(time)} of ${clock(duration)}`}
          max={duration}
          step="any"
          value={time}
          onChange={({ target }) => onSeek(target.valueAsNumber)}
          onKeyDown={(event) => {
            const step = STEPS[event.key];
            if (!step) return;
            event.preventDefault();
            onSeek(time + step * (event.shiftKey ? 5 : 0.5));
          }}
        />
      </div>
      <span className="time">
        {clock(time, true)} <span className="quiet">/ {clock(duration)}</span>
      </span>
    </div>
  );
}
