import { useState } from "react";
import { useUploads } from "../api/useUploads";
import { RecentJobs } from "../check/RecentJobs";
import { useOpenJob } from "../check/useOpenJob";
import { DropZone } from "../ui/DropZone";
import { Heading } from "../ui/Heading";
import { Transfers } from "../ui/Transfers";

function Compare() {
  const uploads = useUploads("compare");
  const open = useOpenJob();
  const [files, setFiles] = useState<(File | undefined)[]>([undefined, undefined]);
  function take(position: number, file?: File) {
    const [query, reference] = files.with(position, file);
    setFiles(query && reference ? [undefined, undefined] : [query, reference]);
    if (query && reference) uploads.start([query, reference]).then(open);
  }
  return (
    <>
      <div className="halves">
        {["The possible copy", "The original"].map((title, position) => (
          <DropZone
            key={title}
            title={title}
            hint={files[position]?.name ?? "Drop a file, or click to choose"}
            onFiles={([file]) => take(position, file)}
          />
        ))}
      </div>
      <Transfers {...uploads} />
    </>
  );
}

export function ToolsPage() {
  return (
    <div className="page narrow">
      <Heading title="Tools" detail="These work on the files you give them, without the library." />
      <Compare />
      <RecentJobs kind="compare" title="Recent" />
    </div>
  );
}
