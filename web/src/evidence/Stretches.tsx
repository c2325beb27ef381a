import { ArrowRight } from "lucide-react";
import type { Segment } from "../api/types";
import { stretch } from "../lib/format";
import { querySpan, refSpan } from "./alignment";

interface Props {
  segments: Segment[];
  current?: Segment;
  stills: [query: boolean, reference: boolean];
  onChoose: (segment: Segment) => void;
}

const traits = ({ evidence, mirrored, speed }: Segment) =>
  [
    evidence.join(" and "),
    mirrored && "mirrored",
    Math.abs(speed - 1) >= 0.02 && `${speed.toFixed(2)}× speed`,
  ]
    .filter(Boolean)
    .join(" · ");

export function Stretches({ segments, current, stills, onChoose }: Props) {
  return (
    <ul className="stretches" aria-label="Matched stretches">
      {segments.map((segment, index) => (
        <li key={index}>
          <button aria-pressed={segment === current} onClick={() => onChoose(segment)}>
            <span>{stills[0] ? "Image" : stretch(querySpan(segment))}</span>
            <ArrowRight size={14} role="img" aria-label="matches" />
            <span>{stills[1] ? "Image" : stretch(refSpan(segment))}</span>
            <span className="quiet">{traits(segment)}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
