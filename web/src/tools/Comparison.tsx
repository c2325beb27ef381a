import { url } from "../api/client";
import type { CompareJob, Result } from "../api/types";
import { VerdictCard } from "../check/VerdictCard";
import { Evidence } from "../evidence/Evidence";
import { lastMatched, useUploadSource } from "../evidence/sources";

export function Comparison({ job, result }: { job: CompareJob; result: Result }) {
  const [match] = result.matches;
  const query = useUploadSource(job, 0, result.duration);
  const reference = useUploadSource(job, 1, lastMatched(match));
  const similarity = url(`jobs/${job.id}/similarity`);
  return (
    <>
      <VerdictCard result={result} />
      <div className="card padded">
        <Evidence query={query} reference={reference} match={match} similarity={similarity} />
      </div>
    </>
  );
}
