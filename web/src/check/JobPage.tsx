import { useEffect } from "react";
import { useLocation } from "wouter";
import { send } from "../api/client";
import { refresh, useChange, useJob } from "../api/queries";
import { useCan, useSession } from "../api/session";
import type { Job } from "../api/types";
import { AddedOutcome } from "../library/AddPanel";
import { bytes, when } from "../lib/format";
import { Comparison } from "../tools/Comparison";
import { DuplicateGroups } from "../tools/DuplicateGroups";
import { RepeatList } from "../tools/RepeatList";
import { ShotList } from "../tools/ShotList";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Heading } from "../ui/Heading";
import { Failure, Loaded } from "../ui/states";
import { CheckResult } from "./CheckResult";
import { jobTitle } from "./RecentJobs";

function Progress({ job }: { job: Job }) {
  const queued = job.state === "queued";
  return (
    <div className="card padded stack tight">
      <strong role="status">{queued ? "Waiting in the queue…" : "Working on it…"}</strong>
      <progress className="wide" aria-label="Progress" value={queued ? undefined : job.progress} />
      <p className="quiet small">You can leave this page: the job carries on.</p>
    </div>
  );
}

function Outcome({ job }: { job: Job }) {
  if (!job.finished) return <Progress job={job} />;
  if (!job.result) return <Failure error={job.error} />;
  switch (job.kind) {
    case "check":
      return <CheckResult job={job} result={job.result} />;
    case "compare":
      return <Comparison job={job} result={job.result} />;
    case "shots":
      return <ShotList job={job} result={job.result} />;
    case "repeats":
      return <RepeatList job={job} result={job.result} />;
    case "duplicates":
      return <DuplicateGroups job={job} result={job.result} />;
    case "add":
      return <AddedOutcome job={job} />;
  }
}

function details(job: Job): string {
  const size = bytes(job.files.reduce((sum, file) => sum + file.size, 0));
  const fate = job.kept_until ? `kept until ${when(job.kept_until)}` : "no longer kept";
  const sent = `sent by ${job.submitted_by}, ${when(job.created)}`;
  return [size, sent, job.finished && fate].filter(Boolean).join(" · ");
}

export function JobPage({ id }: { id: string }) {
  const query = useJob(id);
  const [, navigate] = useLocation();
  const { token } = useSession();
  const isAdmin = useCan("admin");
  const removal = useChange(() => send("DELETE", `jobs/${id}`).then(() => navigate("/")));
  // A check that has just finished may have added to the review queue.
  const finished = query.data?.finished;
  useEffect(() => void (finished && refresh()), [finished]);

  return (
    <div className="page">
      <Loaded query={query}>
        {(job) => (
          <>
            <Heading title={jobTitle(job)} detail={details(job)}>
              {(isAdmin || (job.kind !== "check" && job.submitted_by === token.name)) && (
                <ConfirmButton
                  action="Delete"
                  question="Delete this job?"
                  onConfirm={() => removal.mutate()}
                >
                  Its files and its result are deleted. Decisions and the audit log stay.
                </ConfirmButton>
              )}
            </Heading>
            <Failure error={removal.error} />
            <Outcome job={job} />
          </>
        )}
      </Loaded>
    </div>
  );
}
