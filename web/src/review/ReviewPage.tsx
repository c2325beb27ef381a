import { CheckCheck, Inbox } from "lucide-react";
import { useHotkeys } from "../lib/useHotkeys";
import { Choice } from "../ui/Choice";
import { Heading } from "../ui/Heading";
import { Empty, Failure, Loaded } from "../ui/states";
import { LastDecision } from "./LastDecision";
import { Pair } from "./Pair";
import { QueueList } from "./QueueList";
import { useQueue, type Shelf } from "./useQueue";

const SHELVES: [Shelf, string][] = [
  ["open", "Open"],
  ["confirmed", "Confirmed"],
  ["dismissed", "Dismissed"],
];

function Nothing({ shelf }: { shelf: Shelf }) {
  return (
    <div className="card">
      {shelf === "open" ? (
        <Empty icon={CheckCheck} title="Nothing to review">
          <p>Uploads that are flagged or doubtful appear here, most likely first.</p>
        </Empty>
      ) : (
        <Empty icon={Inbox} title={`Nothing has been ${shelf}`} />
      )}
    </div>
  );
}

export function ReviewPage({ first }: { first?: string }) {
  const queue = useQueue(first);
  const { selected, last, shelf } = queue;
  const undoable = selected?.decision ? selected : last;
  useHotkeys({
    j: () => queue.move(1),
    k: () => queue.move(-1),
    u: undoable && (() => queue.undo(undoable)),
  });
  return (
    <div className="page full">
      <Heading title="Review">
        <LastDecision queue={queue} />
        <Choice label="Show" value={shelf} options={SHELVES} onChange={queue.changeShelf} />
      </Heading>
      <Failure error={queue.error} />
      <Loaded query={queue.list}>
        {(page) =>
          page.total || selected ? (
            <div className="desk">
              {selected && <Pair key={selected.id} review={selected} queue={queue} />}
              <QueueList page={page} queue={queue} />
            </div>
          ) : (
            <Nothing shelf={shelf} />
          )
        }
      </Loaded>
    </div>
  );
}
