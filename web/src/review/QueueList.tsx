import { useEffect, useRef } from "react";
import type { Page, Review } from "../api/types";
import { baseName, counted } from "../lib/format";
import { releaseButton } from "../lib/useHotkeys";
import { VerdictBadge } from "../ui/Badge";
import { Key } from "../ui/Key";
import { Pager } from "../ui/Pager";
import type { Queue } from "./useQueue";

/** One upload may be here several times, once for each reference that it matches. */
function reason({ reference, matched }: Review): string {
  if (!reference) return "Not read in full";
  return matched ? baseName(matched.reference) : "A removed reference";
}

export function QueueList({ page, queue }: { page: Page<Review>; queue: Queue }) {
  const list = useRef<HTMLUListElement>(null);
  const chosen = queue.selected?.id;
  // `scrollIntoView` would move the page too, away from the evidence.
  useEffect(() => {
    const row = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    if (row) list.current?.scrollTo({ top: row.offsetTop - list.current.clientHeight / 2 });
  }, [chosen]);

  return (
    <section className="queue card" aria-label="Queue" onClick={releaseButton}>
      <header className="line">
        <span className="name quiet">{counted(page.total, "pair")}</span>
        <Key>J</Key>
        <Key>K</Key>
      </header>
      <ul ref={list} className="rows">
        {page.items.map((review) => (
          <li key={review.id}>
            <button
              className="line"
              aria-current={review.id === chosen}
              onClick={() => queue.show(review)}
            >
              <span className="name">
                {review.name}
                <small title={review.matched?.reference}>{reason(review)}</small>
              </span>
              <VerdictBadge verdict={review.verdict} score={review.score} />
            </button>
          </li>
        ))}
      </ul>
      <Pager paging={queue.paging} total={page.total} />
    </section>
  );
}
