import type { ReactNode } from "react";
import type { Span } from "../api/types";
import { releaseButton } from "../lib/useHotkeys";
import { useVeil, VeilButton, type Veil } from "../ui/Veil";
import { Screen } from "./Screen";
import type { Source } from "./sources";
import { Timeline, type Mark } from "./Timeline";
import { Transport } from "./Transport";
import type { Playhead } from "./usePlayhead";

interface Props {
  label: string;
  source: Source;
  playhead: Playhead;
  highlighted?: Span[];
  cuts?: number[];
  /** For a page with more pictures to reveal than this one. */
  veil?: Veil;
  /** More buttons. */
  children?: ReactNode;
}

/** One file on its own. */
export function Player(props: Props) {
  const { label, source, playhead, highlighted = [], cuts, children } = props;
  const ownVeil = useVeil();
  const veil = props.veil ?? ownVeil;
  const lane = source.kind === "sound" ? "sound" : "picture";
  const marks = (spans: Span[], tone: Mark["tone"]) =>
    spans.map((span): Mark => ({ ...span, lane, tone }));
  return (
    <section
      className={`evidence alone ${veil.className}`}
      aria-label={label}
      onClick={releaseButton}
    >
      <Screen label={label} source={source} time={playhead.time} playing={playhead.playing}>
        <Timeline
          label={label}
          duration={source.duration}
          time={playhead.time}
          lanes={[lane]}
          marks={[...marks(source.ignored ?? [], "ignored"), ...marks(highlighted, "current")]}
          cuts={cuts}
          onSeek={playhead.seek}
        />
      </Screen>
      <div className="row">
        <Transport source={source} playhead={playhead} />
        {source.kind !== "sound" && !source.missing && <VeilButton veil={veil} />}
        {children}
      </div>
    </section>
  );
}
