import type { ReactNode } from "react";
import type { Result } from "../api/types";
import { capital, counted, score, sentence, titleOf } from "../lib/format";
import { VERDICT_ICONS } from "../ui/Badge";

export function readingProblem({ status, error }: Result): string | null {
  if (status === "ok") return null;
  const opening = status === "partial" ? "Only part of the file could" : "The file couldn't";
  return sentence(`${opening} be read: ${error}`);
}

function summary({ matches, status }: Result): string {
  const [best, ...others] = matches.filter((match) => match.verdict !== "allow");
  if (!best) return status === "ok" ? "No copy was found." : "A person should look at it.";
  const more = others.length ? ` and ${counted(others.length, "other reference")}` : "";
  return `It ${best.verdict === "flag" ? "holds" : "may hold"} a copy of ${titleOf(best)}${more}.`;
}

export function VerdictCard({ result, children }: { result: Result; children?: ReactNode }) {
  const Icon = VERDICT_ICONS[result.verdict];
  const [best] = result.matches;
  return (
    <section className={`card verdict ${result.verdict}`} role="status" aria-label="Verdict">
      <span className="emblem">
        <Icon size={22} />
      </span>
      <div>
        <h2>
          {capital(result.verdict)}
          {best && <span className="quiet"> score {score(best.score)}</span>}
        </h2>
        <p>
          {readingProblem(result)} {summary(result)}
        </p>
      </div>
      {children && <div className="row">{children}</div>}
    </section>
  );
}
