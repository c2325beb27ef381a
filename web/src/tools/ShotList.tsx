import type { Shots, ShotsJob } from "../api/types";
import { Player } from "../evidence/Player";
import { pictureOf, useUploadSource } from "../evidence/sources";
import { cutsOf } from "../evidence/useCuts";
import { usePlayhead } from "../evidence/usePlayhead";
import { capital, counted, sentence, stretch } from "../lib/format";
import { Pager, usePaging } from "../ui/Pager";
import { Note } from "../ui/states";
import { Thumbnail } from "../ui/Thumbnail";
import { useVeil } from "../ui/Veil";

export function ShotList({ job, result }: { job: ShotsJob; result: Shots }) {
  const source = useUploadSource(job, 0, result.duration);
  const playhead = usePlayhead(result.duration);
  const veil = useVeil();
  const paging = usePaging(24);
  const { limit, offset } = paging.window;
  const current = result.shots.findLast((shot) => shot.start <= playhead.time);
  return (
    <>
      {result.error && <Note>{sentence(`Not all of it could be read: ${result.error}`)}</Note>}
      <div className="beside even">
        <div className="card padded">
          <Player
            label="Video"
            source={source}
            playhead={playhead}
            veil={veil}
            highlighted={current && [current]}
            cuts={cutsOf(result)}
          />
        </div>
        <section className={`stack tight ${veil.className}`}>
          <h2>{counted(result.shots.length, "shot")}</h2>
          <ul className="tiles compact" aria-label="Shots">
            {result.shots.slice(offset, offset + limit).map((shot) => (
              <li key={shot.start}>
                <button
                  className="tile"
                  aria-current={shot === current}
                  onClick={() => playhead.seek(shot.start)}
                >
                  <Thumbnail src={pictureOf(job, 0, (shot.start + shot.end) / 2)} />
                  <span className="name">
                    {stretch(shot, true)}
                    <small>{capital(shot.transition ?? "start")}</small>
                  </span>
                </button>
              </li>
            ))}
          </ul>
          <Pager paging={paging} total={result.shots.length} />
        </section>
      </div>
    </>
  );
}
