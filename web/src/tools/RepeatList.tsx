import { Repeat as RepeatIcon } from "lucide-react";
import { useState } from "react";
import type { Groups, Repeat, RepeatsJob } from "../api/types";
import { Player } from "../evidence/Player";
import { positionOf, useUploadSource } from "../evidence/sources";
import { usePlayhead } from "../evidence/usePlayhead";
import { stretch } from "../lib/format";
import { Empty } from "../ui/states";
import { useVeil } from "../ui/Veil";
import { Problems } from "./Problems";

type Airing = Repeat["occurrences"][number];

function Airings({ job, groups, first }: { job: RepeatsJob; groups: Repeat[]; first: Airing }) {
  const [chosen, setChosen] = useState(first);
  const source = useUploadSource(job, positionOf(job, chosen.video), chosen.end);
  const playhead = usePlayhead(source.duration, first.start);
  const veil = useVeil();
  const group = groups.find(({ occurrences }) => occurrences.includes(chosen));
  const here = group?.occurrences.filter(({ video }) => video === chosen.video);

  function choose(airing: Airing) {
    setChosen(airing);
    playhead.jump(airing.start);
  }

  return (
    <div className="beside even">
      <div className="card padded">
        <Player
          key={source.path}
          label="Recording"
          source={source}
          playhead={playhead}
          veil={veil}
          highlighted={here}
        />
      </div>
      <ul className="card rows" aria-label="Repeats">
        {groups.map(({ duration, occurrences }, index) => (
          <li key={index} className="padded stack tight">
            <strong>
              {duration.toFixed(1)} s, aired {occurrences.length} times
            </strong>
            <div className="row matches">
              {occurrences.map((airing, index) => (
                <button key={index} aria-pressed={airing === chosen} onClick={() => choose(airing)}>
                  {job.files.length > 1 && <span className="name quiet">{airing.video}</span>}
                  {stretch(airing)}
                </button>
              ))}
            </div>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function RepeatList({ job, result }: { job: RepeatsJob; result: Groups<Repeat> }) {
  const first = result.groups[0]?.occurrences[0];
  return (
    <>
      <Problems result={result} />
      {first ? (
        <Airings job={job} groups={result.groups} first={first} />
      ) : (
        <Empty icon={RepeatIcon} title="Nothing airs twice" />
      )}
    </>
  );
}
