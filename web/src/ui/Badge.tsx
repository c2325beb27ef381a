import { Check, Eye, Flag, X } from "lucide-react";
import type { Decision, Verdict } from "../api/types";
import { capital, score as shown } from "../lib/format";

export const VERDICT_ICONS = { allow: Check, review: Eye, flag: Flag };

export function VerdictBadge({ verdict, score }: { verdict: Verdict; score?: number | null }) {
  const Icon = VERDICT_ICONS[verdict];
  return (
    <span className={`badge ${verdict}`}>
      <Icon size={13} strokeWidth={2.4} />
      {capital(verdict)}
      {score ? <b> {shown(score)}</b> : null}
    </span>
  );
}

export function DecisionBadge({ decision }: { decision: Decision }) {
  const Icon = decision === "confirmed" ? Check : X;
  return (
    <span className="badge">
      <Icon size={13} strokeWidth={2.4} />
      {capital(decision)}
    </span>
  );
}
