import type { Evidence as Lane, Match, Segment, Span } from "../api/types";
import { capital } from "../lib/format";
import { releaseButton } from "../lib/useHotkeys";
import { useVeil, VeilButton } from "../ui/Veil";
import { justInside, querySpan, refSpan } from "./alignment";
import { HeatMap } from "./HeatMap";
import { Screen } from "./Screen";
import type { Source } from "./sources";
import { Stretches } from "./Stretches";
import { Timeline, type Mark } from "./Timeline";
import { Transport } from "./Transport";
import { useCuts } from "./useCuts";
import { useInStep } from "./useInStep";

interface Props {
  query: Source;
  reference: Source;
  /** Two files that were compared may have none. */
  match?: Match;
  /** The address of the similarity matrix. */
  similarity: string;
}

const hasPictures = (source: Source) => !source.loading && source.width > 0;

export function Evidence({ query, reference, match, similarity }: Props) {
  const segments = match?.segments ?? [];
  const step = useInStep(segments, query.duration, reference.duration);
  const { playhead, current, refTime } = step;
  const veil = useVeil();
  const [queryCuts, refCuts] = [useCuts(query), useCuts(reference)];

  const hasSound = segments.some((segment) => segment.evidence.includes("sound"));
  const lanes = (source: Source): Lane[] =>
    source.kind === "sound" ? ["sound"] : hasSound ? ["picture", "sound"] : ["picture"];
  const marks = (side: (segment: Segment) => Span) =>
    segments.flatMap((one) =>
      one.evidence.map((lane): Mark => ({
        ...side(one),
        lane,
        tone: one === current ? "current" : "match",
      })),
    );
  const ignored = lanes(reference).flatMap((lane) =>
    (reference.ignored ?? []).map((span): Mark => ({ ...span, lane, tone: "ignored" })),
  );
  const mapped =
    hasPictures(query) && hasPictures(reference) && query.duration + reference.duration > 0;

  return (
    <section className={`evidence ${veil.className}`} aria-label="Evidence" onClick={releaseButton}>
      <div className="screens">
        <Screen
          label="Upload"
          source={query}
          time={playhead.time}
          playing={playhead.playing}
          region={current?.evidence.includes("picture") ? current.region : undefined}
        >
          <Timeline
            label="Upload"
            duration={query.duration}
            time={playhead.time}
            lanes={lanes(query)}
            marks={marks(querySpan)}
            cuts={queryCuts}
            onSeek={step.follow}
          />
        </Screen>
        <Screen
          label="Reference"
          source={reference}
          time={refTime}
          playing={playhead.playing && (Boolean(current) || step.free || !match)}
          remark={match && !current && !step.free ? "No match at this moment" : undefined}
        >
          <Timeline
            label="Reference"
            duration={reference.duration}
            time={refTime}
            lanes={lanes(reference)}
            marks={[...ignored, ...marks(refSpan)]}
            cuts={refCuts}
            onSeek={step.seekReference}
          />
        </Screen>
      </div>
      <div className="row">
        <Transport source={query} playhead={playhead} />
        {(hasPictures(query) || hasPictures(reference)) && <VeilButton veil={veil} />}
      </div>
      <div className="grounds">
        {match && (
          <div className="stack tight">
            <span className="label">Why it matches</span>
            <ul className="reasons">
              {match.reasons.map((reason) => (
                <li key={reason}>{capital(reason)}</li>
              ))}
            </ul>
            <Stretches
              segments={segments}
              current={current}
              stills={[!query.duration, !reference.duration]}
              onChoose={(segment) => step.follow(justInside(querySpan(segment)), segment)}
            />
          </div>
        )}
        {mapped && (
          <HeatMap
            address={similarity}
            durations={[query.duration, reference.duration]}
            times={[playhead.time, refTime]}
            segments={segments}
            onPick={step.pair}
          />
        )}
      </div>
    </section>
  );
}
