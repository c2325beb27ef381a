import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { Transfer } from "../api/useUploads";
import { sentence } from "../lib/format";

interface Props<T> {
  transfers: Transfer<T>[];
  dismiss: (key: number) => void;
  /** What to say of a file that has arrived. Without this, its row goes away. */
  outcome?: (job: T) => ReactNode;
}

export function Transfers<T>({ transfers, dismiss, outcome }: Props<T>) {
  const shown = transfers.filter(({ job }) => !job || outcome);
  if (!shown.length) return null;
  return (
    <ul className="card rows" aria-label="Uploads" aria-live="polite">
      {shown.map(({ key, name, sent, job, error }) => (
        <li key={key} className="line">
          <span className="name">{name}</span>
          {error && <span className="bad">{sentence(error.message)}</span>}
          {job && outcome?.(job)}
          {error || job ? (
            <button className="plain" aria-label={`Clear ${name}`} onClick={() => dismiss(key)}>
              <X size={16} />
            </button>
          ) : (
            <>
              <span className="quiet">
                {!sent ? "Waiting" : sent < 1 ? "Uploading" : "Reading"}
              </span>
              <progress aria-label={`Upload of ${name}`} value={sent} />
            </>
          )}
        </li>
      ))}
    </ul>
  );
}
