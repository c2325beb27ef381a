import { url } from "../api/client";
import { hasStatus, useApi, useFixed } from "../api/queries";
import { useCan } from "../api/session";
import type { Job, Match, Reference, Shape, Span } from "../api/types";
import { sentence, titleOf } from "../lib/format";

/** One side of the evidence: something with a length, and pictures if there are any to show. */
export interface Source extends Shape {
  name: string;
  /** The API's path for it. */
  path: string;
  isUpload: boolean;
  loading?: boolean;
  /** Why there is nothing to show. */
  missing?: string;
  ignored?: Span[];
}

const unknown = (duration: number): Shape => ({
  kind: duration ? "video" : "image",
  duration,
  width: 0,
  height: 0,
});

/** `duration` stands in until the file has been opened, and when it is gone. */
export function useUploadSource(job: Job, position: number, duration = 0): Source {
  const path = `jobs/${job.id}/files/${position}`;
  const { data, error, isLoading } = useFixed<Shape>(job.kept_until ? url(path) : null);
  const deleted = job.kept_until ? undefined : "The upload has been deleted.";
  return {
    ...(data ?? unknown(duration)),
    name: job.files[position]?.name ?? "",
    path,
    isUpload: true,
    loading: isLoading,
    missing: deleted ?? (error ? sentence(error.message) : undefined),
  };
}

export function referenceSource(reference: Reference): Source {
  const hidden = reference.kind !== "sound" && !reference.has_previews;
  return {
    ...reference,
    name: titleOf(reference),
    path: `references/${reference.id}`,
    isUpload: false,
    missing: hidden ? "This reference was added without pictures." : undefined,
  };
}

export const lastMatched = (match?: Match) =>
  Math.max(0, ...(match?.segments ?? []).map((segment) => segment.ref_end));

export function useMatchedSource(match: Match): Source {
  const path = `references/${match.id}`;
  const allowed = useCan("review");
  const { data, error, isLoading } = useApi<Reference>(path, {}, { enabled: allowed });
  if (data && !hasStatus(error, 404)) return referenceSource(data);
  const source = { ...unknown(lastMatched(match)), name: titleOf(match), path, isUpload: false };
  if (!allowed) return { ...source, missing: "A submit token can't see references." };
  if (hasStatus(error, 404)) return { ...source, missing: "This reference has been removed." };
  return { ...source, loading: isLoading, missing: error ? sentence(error.message) : undefined };
}

/** Analyses name their files, and no two of a job's files have the same name. */
export const positionOf = (job: Job, name: string) =>
  job.files.findIndex((file) => file.name === name);

export const pictureOf = (job: Job, position: number, time: number) =>
  job.kept_until && url(`jobs/${job.id}/files/${position}/picture`, { time });
