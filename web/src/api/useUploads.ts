import { useRef, useState } from "react";
import { bytes } from "../lib/format";
import { request, upload, url, type Params } from "./client";
import { hasStatus, refresh } from "./queries";
import { useSession } from "./session";
import type { Job } from "./types";

const QUEUE_FULL_MS = 5000;

export interface Transfer<T> {
  key: number;
  name: string;
  sent: number;
  job?: T;
  error?: Error;
}

/** Sends requests one after the other, waiting for room when the server's queue is full. */
export function useUploads<T extends Job>(path: string) {
  const [transfers, setTransfers] = useState<Transfer<T>[]>([]);
  const line = useRef({ count: 0, last: Promise.resolve<unknown>(null) });
  const limit = useSession().upload_bytes;

  const update = (key: number, change: Partial<Transfer<T>>) =>
    setTransfers((all) => all.map((one) => (one.key === key ? { ...one, ...change } : one)));

  async function transfer(key: number, files: File[], params: Params): Promise<T | null> {
    try {
      if (files.reduce((sum, file) => sum + file.size, 0) > limit) {
        throw new Error(`it is over the server's limit of ${bytes(limit)}`);
      }
      let job = await upload<T>(url(path, params), files, (sent) => update(key, { sent }));
      while (params.wait && !job.finished) job = await request(url(`jobs/${job.id}`, { wait: 30 }));
      update(key, { job });
      return job;
    } catch (error) {
      if (hasStatus(error, 429)) {
        update(key, { sent: 0 });
        await new Promise((resolve) => setTimeout(resolve, QUEUE_FULL_MS));
        return transfer(key, files, params);
      }
      update(key, { error: error as Error });
      return null;
    } finally {
      void refresh();
    }
  }

  function start(files: File[], params: Params = {}) {
    const key = ++line.current.count;
    const name = files.length > 2 ? `${files.length} files` : files.map((f) => f.name).join(", ");
    setTransfers((all) => [...all, { key, name, sent: 0 }]);
    const done = line.current.last.then(() => transfer(key, files, params));
    line.current.last = done;
    return done;
  }

  const dismiss = (key: number) => setTransfers((all) => all.filter((one) => one.key !== key));
  return { transfers, start, dismiss };
}
