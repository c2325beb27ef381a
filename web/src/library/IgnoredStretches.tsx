import { X } from "lucide-react";
import { useState, type SubmitEvent } from "react";
import { send } from "../api/client";
import { useChange } from "../api/queries";
import { useCan } from "../api/session";
import type { Reference, Span } from "../api/types";
import type { Playhead } from "../evidence/usePlayhead";
import { clock, parseClock, stretch } from "../lib/format";
import { Failure } from "../ui/states";

const BLANK = { From: "", To: "" };

export function IgnoredStretches(props: { reference: Reference; playhead: Playhead }) {
  const { reference, playhead } = props;
  const isAdmin = useCan("admin");
  const [draft, setDraft] = useState(BLANK);
  const save = useChange(async (spans: Span[]) => {
    if (spans.some(({ start, end }) => Number.isNaN(start + end))) {
      throw new Error("write times as seconds, or like 1:05");
    }
    await send("PUT", `references/${reference.id}/ignored`, spans);
    setDraft(BLANK);
  });

  function add(event: SubmitEvent) {
    event.preventDefault();
    save.mutate([
      ...reference.ignored,
      { start: parseClock(draft.From), end: parseClock(draft.To) },
    ]);
  }

  return (
    <section className="card padded stack tight">
      <h2>Not matched</h2>
      <p className="quiet small">
        Stretches that prove nothing, such as an intro or stock footage.
      </p>
      <ul className="row" aria-label="Stretches that are not matched">
        {!reference.ignored.length && <li className="quiet small">None: all of it is matched.</li>}
        {reference.ignored.map((span) => (
          <li key={span.start} className="chip">
            <button className="plain" onClick={() => playhead.seek(span.start)}>
              {stretch(span, true)}
            </button>
            {isAdmin && (
              <button
                className="plain"
                aria-label={`Match ${stretch(span)} again`}
                onClick={() => save.mutate(reference.ignored.filter((other) => other !== span))}
              >
                <X size={14} />
              </button>
            )}
          </li>
        ))}
      </ul>
      {isAdmin && (
        <form className="stack tight" onSubmit={add}>
          {(["From", "To"] as const).map((end) => (
            <div key={end} className="row bottom">
              <label className="field grows">
                {end}
                <input
                  required
                  placeholder="0:00"
                  value={draft[end]}
                  onChange={({ target }) => setDraft({ ...draft, [end]: target.value })}
                />
              </label>
              <button
                type="button"
                onClick={() => setDraft({ ...draft, [end]: clock(playhead.time, true) })}
              >
                {end} here
              </button>
            </div>
          ))}
          <button disabled={save.isPending}>Don't match this stretch</button>
        </form>
      )}
      <Failure error={save.error} />
    </section>
  );
}
