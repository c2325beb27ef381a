import { Download } from "lucide-react";
import { url } from "../api/client";
import type { CheckJob, Match } from "../api/types";
import { Evidence } from "./Evidence";
import { Player } from "./Player";
import { useMatchedSource, useUploadSource } from "./sources";
import { usePlayhead } from "./usePlayhead";

export function CheckEvidence({ job, match }: { job: CheckJob; match: Match }) {
  const query = useUploadSource(job, 0, job.result?.duration);
  const reference = useMatchedSource(match);
  const similarity = url(`jobs/${job.id}/similarity`, { reference: match.id });
  return <Evidence query={query} reference={reference} match={match} similarity={similarity} />;
}

/** For a check that has no match to show, but wasn't allowed either. */
export function UploadAlone({ job }: { job: CheckJob }) {
  const source = useUploadSource(job, 0, job.result?.duration);
  return (
    <Player label="Upload" source={source} playhead={usePlayhead(source.duration)}>
      {job.kept_until && (
        <a className="button" href={url(`${source.path}/original`)} download>
          <Download size={16} /> Download
        </a>
      )}
    </Player>
  );
}
