import { Fragment, useState } from "react";
import { useLocation } from "wouter";
import { useUploads } from "../api/useUploads";
import { RecentJobs } from "../check/RecentJobs";
import { useOpenJob } from "../check/useOpenJob";
import { capital } from "../lib/format";
import { Choice } from "../ui/Choice";
import { DropZone } from "../ui/DropZone";
import { Heading } from "../ui/Heading";
import { Transfers } from "../ui/Transfers";

const TOOLS = {
  compare: "Look for one file in another.",
  shots: "Split a video at its cuts, fades and dissolves.",
  repeats: "Find what airs more than once, in one recording or across several.",
  duplicates: "Group the copies among two or more files, the best first.",
};
type Tool = keyof typeof TOOLS;
const CHOICES = (Object.keys(TOOLS) as Tool[]).map((tool): [Tool, string] => [tool, capital(tool)]);

function Analyse({ tool }: { tool: Tool }) {
  const uploads = useUploads(tool);
  const open = useOpenJob();
  const multiple = tool !== "shots";
  return (
    <>
      <DropZone
        title={multiple ? "Drop the files together" : "Drop a video"}
        hint="Or click to choose"
        multiple={multiple}
        onFiles={(files) => uploads.start(files).then(open)}
      />
      <Transfers {...uploads} />
    </>
  );
}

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

export function ToolsPage(props: { tool?: string }) {
  const [, navigate] = useLocation();
  const tool = CHOICES.find(([name]) => name === props.tool)?.[0] ?? "compare";
  return (
    <div className="page narrow">
      <Heading title="Tools" detail={TOOLS[tool]}>
        <Choice
          label="Tool"
          value={tool}
          options={CHOICES}
          onChange={(to) => navigate(`/tools/${to}`)}
        />
      </Heading>
      <Fragment key={tool}>
        {tool === "compare" ? <Compare /> : <Analyse tool={tool} />}
        <RecentJobs kind={tool} title="Recent" />
      </Fragment>
    </div>
  );
}
