import { Link } from "wouter";
import { useJobs } from "../api/queries";
import type { Job } from "../api/types";
import { titleOf, when } from "../lib/format";
import { VerdictBadge } from "../ui/Badge";
import { Pager, usePaging } from "../ui/Pager";
import { Loaded } from "../ui/states";

export const jobTitle = ({ files }: Job) =>
  files.length > 2
    ? `${files[0].name} and ${files.length - 1} more`
    : files.map((file) => file.name).join(" and ");

function Status({ job }: { job: Job }) {
  if (job.state === "running") return <progress aria-label="Progress" value={job.progress} />;
  if (job.state === "queued") return <span className="badge">Queued</span>;
  if (job.state === "failed") return <span className="badge flag">Failed</span>;
  if ((job.kind === "check" || job.kind === "compare") && job.result) {
    return <VerdictBadge verdict={job.result.verdict} score={job.result.matches[0]?.score} />;
  }
  return <span className="badge">Done</span>;
}

function remark(job: Job): string | false {
  if (job.kind !== "check" || !job.result) return false;
  if (job.result.status === "unreadable") return "Unreadable";
  if (job.outcome === "allow" && job.verdict !== "allow") return "Dismissed by a person";
  const [best] = job.result.matches;
  return best ? `Matches ${titleOf(best)}` : job.result.status === "partial" && "Read in part";
}

export function RecentJobs({ kind, title }: { kind: Job["kind"]; title: string }) {
  const paging = usePaging(10);
  return (
    <Loaded query={useJobs({ kind, ...paging.window })}>
      {({ items, total }) =>
        total > 0 && (
          <section className="stack tight">
            <h2>{title}</h2>
            <ul className="card rows">
              {items.map((job) => (
                <li key={job.id}>
                  <Link href={`/jobs/${job.id}`} className="line">
                    <span className="name">
                      {jobTitle(job)}
                      <small>{[when(job.created), remark(job)].filter(Boolean).join(" · ")}</small>
                    </span>
                    <Status job={job} />
                  </Link>
                </li>
              ))}
            </ul>
            <Pager paging={paging} total={total} />
          </section>
        )
      }
    </Loaded>
  );
}
