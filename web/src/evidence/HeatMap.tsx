import { useEffect, useRef, type MouseEvent } from "react";
import { useFixed } from "../api/queries";
import type { Matrix, Segment } from "../api/types";
import { clamp, clock, percent, sentence } from "../lib/format";
import { useLingered } from "../lib/useLingered";
import { nearest } from "./alignment";

const SIDE = 400;
/** One hue whose opacity is the similarity, which reads on a light or a dark page. */
const INK = [84, 112, 240];

interface Props {
  address: string;
  durations: [query: number, reference: number];
  times: [query: number, reference: number];
  segments: Segment[];
  onPick: (query: number, reference: number) => void;
}

/** The sample to show at each pixel. Samples aren't evenly spaced in time. */
function samplesAlong(times: number[], duration: number): number[] {
  const indices = [...times.keys()];
  return Array.from({ length: SIDE }, (_, pixel) => {
    const time = ((pixel + 0.5) / SIDE) * duration;
    return nearest(indices, (index) => Math.abs(times[index]! - time)) ?? 0;
  });
}

function paint(canvas: HTMLCanvasElement, matrix: Matrix, query: number, reference: number) {
  const image = new ImageData(SIDE, SIDE);
  const columns = samplesAlong(matrix.query_times, query);
  samplesAlong(matrix.ref_times, reference).forEach((row, y) =>
    columns.forEach((column, x) => {
      const value = matrix.values[column]?.[row] ?? 0;
      image.data.set([...INK, 255 * value ** 1.5], 4 * (y * SIDE + x));
    }),
  );
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

export function HeatMap({
  address,
  durations: [query, reference],
  times,
  segments,
  onPick,
}: Props) {
  const { data, error } = useFixed<Matrix>(useLingered() ? address : null);
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    if (data && canvas.current) paint(canvas.current, data, query, reference);
  }, [data, query, reference]);

  function pick({ currentTarget, clientX, clientY }: MouseEvent) {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const [across, down] = [(clientX - left) / width, (clientY - top) / height];
    onPick(clamp(across, 1) * query, clamp(down, 1) * reference);
  }
  const place = (time: number, duration: number) => percent(duration ? time / duration : 0.5);

  return (
    <figure className="heat">
      <figcaption>
        <span className="label">Similarity</span>
        <span className="quiet small">Click to see two moments side by side</span>
      </figcaption>
      <span className="axis down">Reference{reference ? ` → ${clock(reference)}` : ""}</span>
      <div className="plot">
        {data ? (
          <>
            <canvas
              ref={canvas}
              width={SIDE}
              height={SIDE}
              role="img"
              aria-label="Similarity heat map. The two position sliders reach the same moments."
              onClick={pick}
            />
            <svg aria-hidden>
              {segments.map((one, index) => (
                <line
                  key={index}
                  x1={place(one.query_start, query)}
                  x2={place(one.query_end, query)}
                  y1={place(one.ref_start, reference)}
                  y2={place(one.ref_end, reference)}
                />
              ))}
            </svg>
            <span
              className="spot"
              style={{ left: place(times[0], query), top: place(times[1], reference) }}
            />
          </>
        ) : error ? (
          <p className="absent">{sentence(error.message)}</p>
        ) : (
          <span className="spinner" />
        )}
      </div>
      <span className="axis">Upload{query ? ` → ${clock(query)}` : ""}</span>
    </figure>
  );
}
