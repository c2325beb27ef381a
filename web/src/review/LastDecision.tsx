import { Undo2 } from "lucide-react";
import { useJob } from "../api/queries";
import type { AddJob } from "../api/types";
import { capital } from "../lib/format";
import { Key } from "../ui/Key";
import type { Queue } from "./useQueue";

function Addition({ id }: { id: string }) {
  const job = useJob<AddJob>(id).data;
  if (!job?.finished) return ", adding it…";
  if (job.result?.id) return ", now a reference";
  return <span className="bad">, but not added: {job.error ?? job.result?.error}</span>;
}

export function LastDecision({ queue }: { queue: Queue }) {
  const { last, undone } = queue;
  return (
    <>
      <span className="quiet last" role="status">
        {undone ? (
          `Reopened ${undone.name}`
        ) : last?.decision ? (
          <>
            {capital(last.decision)} {last.name}
            {last.addition && <Addition id={last.addition} />}
          </>
        ) : null}
      </span>
      {last && (
        <button aria-keyshortcuts="U" onClick={() => queue.undo(last)}>
          <Undo2 size={16} /> Undo <Key>U</Key>
        </button>
      )}
    </>
  );
}
