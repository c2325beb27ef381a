import { Download, ScrollText } from "lucide-react";
import { url } from "../api/client";
import { usePage } from "../api/queries";
import type { AuditEntry } from "../api/types";
import { capital, when } from "../lib/format";
import { VerdictBadge } from "../ui/Badge";
import { Heading } from "../ui/Heading";
import { Pager, usePaging } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";

function Entry({ entry }: { entry: AuditEntry }) {
  return (
    <li className="line">
      <span className="action">{capital(entry.action.replace("_", " "))}</span>
      <span className="name wraps">
        {entry.subject}
        <small>{[entry.actor, when(entry.time), entry.note].filter(Boolean).join(" · ")}</small>
      </span>
      {entry.machine_verdict && (
        <span className="row quiet small">
          Machine <VerdictBadge verdict={entry.machine_verdict} score={entry.machine_score} />
        </span>
      )}
    </li>
  );
}

export function AuditPage() {
  const paging = usePaging(50);
  return (
    <div className="page narrow">
      <Heading title="Audit log" detail="What people did, beside what the machine said.">
        <a className="button" href={url("audit/export", { format: "csv" })} download>
          <Download size={16} /> CSV
        </a>
        <a className="button" href={url("audit/export", { format: "jsonl" })} download>
          <Download size={16} /> JSON lines
        </a>
      </Heading>
      <Loaded query={usePage<AuditEntry>("audit", paging.window)}>
        {({ items, total }) => (
          <>
            {!total && <Empty icon={ScrollText} title="Nothing has happened yet" />}
            <ul className="card rows audit">
              {items.map((entry) => (
                <Entry key={entry.id} entry={entry} />
              ))}
            </ul>
            <Pager paging={paging} total={total} />
          </>
        )}
      </Loaded>
    </div>
  );
}
