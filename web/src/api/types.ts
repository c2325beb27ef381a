export type Verdict = "allow" | "review" | "flag";
export type Role = "submit" | "review" | "admin";
export type Kind = "video" | "image" | "sound";
export type Evidence = "picture" | "sound";
export type Decision = "confirmed" | "dismissed";
export type Region = [left: number, top: number, right: number, bottom: number];

export interface Page<T> {
  items: T[];
  total: number;
}

export interface Span {
  start: number;
  end: number;
}

export interface Shape {
  kind: Kind;
  duration: number;
  width: number;
  height: number;
}

export interface Segment {
  query_start: number;
  query_end: number;
  ref_start: number;
  ref_end: number;
  speed: number;
  mirrored: boolean;
  region: Region;
  evidence: Evidence[];
}

export interface Match {
  reference: string;
  id: string;
  score: number;
  verdict: Verdict;
  reasons: string[];
  segments: Segment[];
  collection: string;
  label: string | null;
}

export interface Result {
  status: "ok" | "partial" | "unreadable";
  error: string | null;
  verdict: Verdict;
  duration: number;
  matches: Match[];
}

export interface Comparison extends Result {
  style: { overall: number; features: Record<string, number> } | null;
}

export interface Added {
  id: string | null;
  status: "added" | "exists" | "partial" | "unreadable";
  error: string | null;
  note: string | null;
}

export interface Shots {
  error: string | null;
  duration: number;
  shots: (Span & { transition: string | null })[];
}

export interface Groups<T> {
  groups: T[];
  problems: { file: string; error: string }[];
}

export interface Repeat {
  occurrences: (Span & { video: string })[];
  duration: number;
}

export interface Duplicates {
  reclaimable: number;
  copies: (Shape & { file: string; size: number; note: string })[];
  excerpts: (Span & { file: string; source: string })[];
  possible: { file: string }[];
}

export interface Upload {
  name: string;
  size: number;
}

interface JobOf<K, R> {
  id: string;
  kind: K;
  state: "queued" | "running" | "done" | "failed";
  progress: number;
  files: [Upload, ...Upload[]];
  submitted_by: string;
  created: string;
  finished: string | null;
  kept_until: string | null;
  error: string | null;
  result: R | null;
}

export interface CheckJob extends JobOf<"check", Result> {
  verdict: Verdict | null;
  outcome: Verdict | null;
  findings: { review: number; reference: string | null; decision: Decision | null }[];
}
export type AddJob = JobOf<"add", Added>;
export type CompareJob = JobOf<"compare", Comparison>;
export type ShotsJob = JobOf<"shots", Shots>;
export type RepeatsJob = JobOf<"repeats", Groups<Repeat>>;
export type DuplicatesJob = JobOf<"duplicates", Groups<Duplicates>>;
export type Job = CheckJob | AddJob | CompareJob | ShotsJob | RepeatsJob | DuplicatesJob;

export interface Reference extends Shape {
  reference: string;
  id: string;
  collection: string;
  label: string | null;
  added: string;
  has_previews: boolean;
  ignored: Span[];
}

export interface Collection {
  name: string;
  flag: number | null;
  review: number | null;
  evidence: Evidence[];
}

export interface Review {
  id: number;
  reference: string | null;
  score: number;
  verdict: Verdict;
  decision: Decision | null;
  note: string | null;
  decided_by: string | null;
  decided: string | null;
  addition: string | null;
  check: string;
  times_uploaded: number;
  name: string;
  matched: Reference | null;
}

export interface AuditEntry {
  id: number;
  time: string;
  actor: string;
  action: string;
  subject: string;
  note: string | null;
  machine_verdict: Verdict | null;
  machine_score: number | null;
}

export interface Token {
  id: string;
  name: string;
  role: Role;
  created: string;
  revoked: string | null;
}

export interface Session {
  token: Token;
  version: string;
  library_empty: boolean;
  flag: number;
  review: number;
  upload_bytes: number;
  retention_days: number;
}

export interface Frame {
  time: number;
  jpeg: string;
}

export interface Matrix {
  query_times: number[];
  ref_times: number[];
  values: number[][];
}
