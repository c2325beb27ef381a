import { url } from "../api/client";
import type { CompareJob, Comparison as Result } from "../api/types";
import { VerdictCard } from "../check/VerdictCard";
import { Evidence } from "../evidence/Evidence";
import { lastMatched, useUploadSource } from "../evidence/sources";

import { capital, score } from "../lib/format";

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
      {result.style && (
        <section className="card padded stack tight">
          <h2>Style similarity {score(result.style.overall)}</h2>
          <p className="quiet">How alike the two are made. It is no evidence of a copy.</p>
          <dl className="features">
            {Object.entries(result.style.features).map(([name, value]) => (
              <div key={name}>
                <dt>{capital(name.replaceAll("_", " "))}</dt>
                <dd>{score(value)}</dd>
              </div>
            ))}
          </dl>
        </section>
      )}
    </>
  );
}
