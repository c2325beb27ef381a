import { useEffect } from "react";
import { Link } from "wouter";
import { useJob } from "../api/queries";
import type { CheckJob, Review } from "../api/types";
import { readingProblem } from "../check/VerdictCard";
import { CheckEvidence, UploadAlone } from "../evidence/CheckEvidence";
import { counted, when } from "../lib/format";
import { VerdictBadge } from "../ui/Badge";
import { Loaded, Note } from "../ui/states";
import { DecisionBar } from "./DecisionBar";
import type { Queue } from "./useQueue";

function Case({ job, review }: { job: CheckJob; review: Review }) {
  const match = job.result?.matches.find(({ id }) => id === review.reference);
  const problem = job.result ? readingProblem(job.result) : `The check failed: ${job.error}.`;
  return (
    <>
      {problem && <Note>{problem}</Note>}
      {match ? <CheckEvidence job={job} match={match} /> : <UploadAlone job={job} />}
    </>
  );
}

export function Pair({ review, queue }: { review: Review; queue: Queue }) {
  const check = useJob<CheckJob>(review.check);
  const job = check.data;
  useEffect(() => void scrollTo(0, 0), []);
  const collection = job?.result?.matches.find(({ id }) => id === review.reference)?.collection;
  const others = job?.findings.filter((one) => one.reference && one.review !== review.id) ?? [];
  const confirmed = others.filter(({ decision }) => decision === "confirmed").length;
  const facts = [
    job && `Sent by ${job.submitted_by}, ${when(job.created)}`,
    review.times_uploaded > 1 && `uploaded ${review.times_uploaded} times`,
    collection && `collection: ${collection}`,
    others.length > 0 &&
      `also matches ${counted(others.length, "reference")}` +
        (confirmed ? ` (${confirmed} confirmed)` : ""),
  ];
  return (
    <article className="card pair">
      <div className="padded stack">
        <header className="row">
          <h2 aria-live="polite">
            <Link href={`/jobs/${review.check}`}>{review.name}</Link>
          </h2>
          <VerdictBadge verdict={review.verdict} score={review.score} />
          <span className="quiet small facts">{facts.filter(Boolean).join(" · ")}</span>
        </header>
        <Loaded query={check}>{(job) => <Case key={job.id} job={job} review={review} />}</Loaded>
      </div>
      <DecisionBar review={review} queue={queue} canAdd={Boolean(job?.kept_until)} />
    </article>
  );
}
