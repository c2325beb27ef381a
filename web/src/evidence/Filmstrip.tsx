import { keepPreviousData } from "@tanstack/react-query";
import { url } from "../api/client";
import { useFixed } from "../api/queries";
import type { Frame } from "../api/types";
import { sentence } from "../lib/format";
import { useSettled } from "../lib/useSettled";
import { nearest } from "./alignment";
import type { Source } from "./sources";
import { useHold } from "./usePlayhead";

const SECONDS = 4;
const DRAG_MS = 80;

/** Plays anything that the server can read, from pictures fetched a few seconds at a time. */
export function Filmstrip(props: { source: Source; time: number; playing: boolean }) {
  const { source, time, playing } = props;
  const lastStart = Math.max(0, Math.ceil(source.duration / SECONDS) - 1) * SECONDS;
  const start = Math.min(Math.floor(time / SECONDS) * SECONDS, lastStart);
  const settled = useSettled(start, DRAG_MS);
  const from = (start: number) => url(`${source.path}/frames`, { start, seconds: SECONDS });
  const strip = useFixed<Frame[]>(from(settled), { placeholderData: keepPreviousData });
  useFixed(playing && settled < lastStart ? from(settled + SECONDS) : null);

  useHold(strip.isFetching);

  if (strip.error) return <p className="absent">{sentence(strip.error.message)}</p>;
  const frame = nearest(strip.data ?? [], (one) => Math.abs(one.time - time));
  return (
    <>
      {frame && <img className="picture" alt="" src={`data:image/jpeg;base64,${frame.jpeg}`} />}
      {strip.isFetching && <span className="spinner" />}
    </>
  );
}
