import { useEffect, useRef } from "react";
import { useLocation } from "wouter";
import type { Job } from "../api/types";

/** Go to a job once its upload has ended, unless the user has moved to another page by then. */
export function useOpenJob() {
  const [, navigate] = useLocation();
  const present = useRef(true);
  useEffect(() => {
    present.current = true;
    return () => void (present.current = false);
  }, []);
  return (job: Job | null) => {
    if (job && present.current) navigate(`/jobs/${job.id}`);
  };
}
