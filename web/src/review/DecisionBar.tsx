import { Check, Plus, Undo2, X } from "lucide-react";
import { useRef, useState } from "react";
import type { Review } from "../api/types";
import { when } from "../lib/format";
import { useHotkeys } from "../lib/useHotkeys";
import { DecisionBadge } from "../ui/Badge";
import { Key } from "../ui/Key";
import type { Queue } from "./useQueue";

interface Props {
  review: Review;
  queue: Queue;
  canAdd: boolean;
}

function Undecided({ review, queue, canAdd }: Props) {
  const [note, setNote] = useState("");
  const field = useRef<HTMLInputElement>(null);
  const confirm = () => queue.decide({ decision: "confirmed", note });
  const dismiss = () => queue.decide({ decision: "dismissed", note });
  const add = () => queue.decide({ decision: "confirmed", note, add_reference: true });
  useHotkeys({ c: confirm, d: dismiss, a: canAdd && add, n: () => field.current?.focus() });
  return (
    <>
      <label className="note">
        <input
          ref={field}
          aria-label="Note"
          aria-keyshortcuts="N"
          placeholder="Add a note"
          maxLength={2000}
          value={note}
          onChange={({ target }) => setNote(target.value)}
          onKeyDown={({ key }) => (key === "Enter" || key === "Escape") && field.current?.blur()}
        />
        <Key>N</Key>
      </label>
      <button
        aria-keyshortcuts="A"
        title="Confirm, and add the upload to the library"
        disabled={!canAdd}
        onClick={add}
      >
        <Plus size={16} /> Add as reference <Key>A</Key>
      </button>
      <button
        aria-keyshortcuts="D"
        title={review.reference ? "It isn't a copy" : "The file is fine"}
        onClick={dismiss}
      >
        <X size={16} /> Dismiss <Key>D</Key>
      </button>
      <button
        className="primary"
        aria-keyshortcuts="C"
        title={review.reference ? "It is a copy" : "The file should be flagged"}
        onClick={confirm}
      >
        <Check size={16} /> Confirm <Key>C</Key>
      </button>
    </>
  );
}

export function DecisionBar(props: Props) {
  const { review, queue } = props;
  return (
    <footer className="decision row" aria-busy={queue.busy}>
      {review.decision ? (
        <>
          <DecisionBadge decision={review.decision} />
          <p className="note">
            <span className="quiet">
              by {review.decided_by}, {when(review.decided!)}
            </span>{" "}
            {review.note}
          </p>
          <button aria-keyshortcuts="U" onClick={() => queue.undo(review)}>
            <Undo2 size={16} /> Reopen <Key>U</Key>
          </button>
        </>
      ) : (
        <Undecided {...props} />
      )}
    </footer>
  );
}
