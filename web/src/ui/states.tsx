import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Info, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { sentence } from "../lib/format";

export function Empty(props: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <props.icon size={28} strokeWidth={1.5} />
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

export function Loading({ what = "Loading" }: { what?: string }) {
  return (
    <div className="loading" role="status">
      <span className="spinner" /> {what}…
    </div>
  );
}

export function Note({ children }: { children: ReactNode }) {
  return (
    <div className="notice">
      <Info size={18} />
      <p>{children}</p>
    </div>
  );
}

export function Failure({ error, retry }: { error: Error | string | null; retry?: () => void }) {
  if (!error) return null;
  return (
    <div className="notice failure" role="alert">
      <CircleAlert size={18} />
      <p>{sentence(typeof error === "string" ? error : error.message)}</p>
      {retry && <button onClick={retry}>Try again</button>}
    </div>
  );
}

/** A query's loading and error states. Data that has arrived stays on screen through an error. */
export function Loaded<T>(props: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  const { data, error, refetch } = props.query;
  return (
    <>
      <Failure error={error} retry={() => refetch()} />
      {data === undefined ? !error && <Loading /> : props.children(data)}
    </>
  );
}
