import { Copy } from "lucide-react";
import type { Duplicates, DuplicatesJob, Groups } from "../api/types";
import { pictureOf, positionOf } from "../evidence/sources";
import { bytes, capital, counted, shapeOf, stretch } from "../lib/format";
import { Empty } from "../ui/states";
import { Thumbnail } from "../ui/Thumbnail";
import { useVeil, VeilButton } from "../ui/Veil";
import { Problems } from "./Problems";

interface MemberProps {
  job: DuplicatesJob;
  file: string;
  part: string;
  detail: string;
  time?: number;
  sound?: boolean;
}

function Member({ job, file, part, detail, time = 0, sound }: MemberProps) {
  return (
    <li className="line member">
      <Thumbnail src={sound ? null : pictureOf(job, positionOf(job, file), time)} sound={sound} />
      <span className="name wraps">
        {file}
        <small>{detail}</small>
      </span>
      <span className={`badge ${part === "Keep" ? "allow" : ""}`}>{part}</span>
    </li>
  );
}

function Group({ job, group }: { job: DuplicatesJob; group: Duplicates }) {
  return (
    <ul className="card rows">
      {group.copies.map((copy, index) => (
        <Member
          key={copy.file}
          job={job}
          file={copy.file}
          part={index ? "Copy" : "Keep"}
          detail={[shapeOf(copy), bytes(copy.size), capital(copy.note)].filter(Boolean).join(" · ")}
          time={copy.duration / 2}
          sound={copy.kind === "sound"}
        />
      ))}
      {group.excerpts.map((one) => (
        <Member
          key={one.file}
          job={job}
          file={one.file}
          part="Excerpt"
          detail={`From ${one.source}${one.end ? `, ${stretch(one)}` : ""}`}
        />
      ))}
      {group.possible.map(({ file }) => (
        <Member
          key={file}
          job={job}
          file={file}
          part="Possible"
          detail="It looks the same, but is too static or plain to prove it"
        />
      ))}
    </ul>
  );
}

export function DuplicateGroups({
  job,
  result,
}: {
  job: DuplicatesJob;
  result: Groups<Duplicates>;
}) {
  const veil = useVeil();
  const spare = result.groups.reduce((sum, group) => sum + group.reclaimable, 0);
  return (
    <div className={`stack ${veil.className}`}>
      <Problems result={result} />
      {result.groups.length ? (
        <div className="heading">
          <h2>
            {counted(result.groups.length, "group")}, with {bytes(spare)} in copies
          </h2>
          <VeilButton veil={veil} />
        </div>
      ) : (
        <Empty icon={Copy} title="There are no copies among these files" />
      )}
      {result.groups.map((group, index) => (
        <Group key={index} job={job} group={group} />
      ))}
    </div>
  );
}
