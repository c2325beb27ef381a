import { LibraryBig } from "lucide-react";
import { Link } from "wouter";
import { useCan, useSession } from "../api/session";
import { useUploads } from "../api/useUploads";
import { bytes, counted } from "../lib/format";
import { DropZone } from "../ui/DropZone";
import { Heading } from "../ui/Heading";
import { Empty } from "../ui/states";
import { Transfers } from "../ui/Transfers";
import { RecentJobs } from "./RecentJobs";
import { useOpenJob } from "./useOpenJob";

export function CheckPage() {
  const session = useSession();
  const isAdmin = useCan("admin");
  const uploads = useUploads("checks");
  const open = useOpenJob();

  function check(files: File[]) {
    const started = files.map((file) => uploads.start([file]));
    if (started.length === 1) started[0]?.then(open);
  }

  return (
    <div className="page narrow">
      <Heading title="Check a file" detail="Find out whether it holds anything from the library." />
      {session.library_empty ? (
        <div className="card">
          <Empty icon={LibraryBig} title="The library is empty">
            <p>There is nothing to check against until a reference has been added.</p>
            {isAdmin && (
              <Link href="/library" className="button primary">
                Add references
              </Link>
            )}
          </Empty>
        </div>
      ) : (
        <div className="stack tight">
          <DropZone
            title="Drop a video, a picture or a recording"
            hint="Or click to choose files, or paste a screenshot"
            multiple
            pastes
            onFiles={check}
          />
          <p className="quiet small">
            Up to {bytes(session.upload_bytes)}. A file that is allowed is deleted at once, and any
            other after {counted(session.retention_days, "day")}.
          </p>
        </div>
      )}
      <Transfers {...uploads} />
      <RecentJobs kind="check" title="Recent checks" />
    </div>
  );
}
