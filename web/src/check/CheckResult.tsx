import { useState } from "react";
import { Link } from "wouter";
import { useCan } from "../api/session";
import type { CheckJob, Result } from "../api/types";
import { CheckEvidence, UploadAlone } from "../evidence/CheckEvidence";
import { titleOf } from "../lib/format";
import { DecisionBadge, VerdictBadge } from "../ui/Badge";
import { VerdictCard } from "./VerdictCard";

export function CheckResult({ job, result }: { job: CheckJob; result: Result }) {
  const [chosen, setChosen] = useState(0);
  const reviews = useCan("review");
  const match = result.matches[chosen];
  const finding = job.findings.find(({ reference }) => reference === (match?.id ?? null));
  return (
    <>
      <VerdictCard result={result}>
        {finding?.decision && <DecisionBadge decision={finding.decision} />}
        {finding && reviews && (
          <Link href={`/review/${finding.review}`} className="button">
            {finding.decision ? "See the decision" : "Decide"}
          </Link>
        )}
        <Link href="/" className="button">
          Check another
        </Link>
      </VerdictCard>
      {result.matches.length > 1 && (
        <div className="row matches" role="group" aria-label="Matches">
          {result.matches.map((one, index) => (
            <button key={one.id} aria-pressed={one === match} onClick={() => setChosen(index)}>
              <span className="name">{titleOf(one)}</span>
              <VerdictBadge verdict={one.verdict} score={one.score} />
            </button>
          ))}
        </div>
      )}
      {(match || result.status === "partial") && (
        <div className="card padded">
          {match ? (
            <CheckEvidence key={match.id} job={job} match={match} />
          ) : (
            <UploadAlone job={job} />
          )}
        </div>
      )}
    </>
  );
}
