import { useState } from "react";
import { send } from "../api/client";
import { polling, useApi, useChange } from "../api/queries";
import type { Decision, Page, Review } from "../api/types";
import { usePaging } from "../ui/Pager";

export type Shelf = "open" | Decision;
export interface Ruling {
  decision: Decision;
  note: string;
  add_reference?: boolean;
}

/** The queue, the pair on screen, and the decisions of this sitting, which can be undone. */
export function useQueue(first?: string) {
  const [shelf, setShelf] = useState<Shelf>("open");
  const paging = usePaging(50);
  const list = useApi<Page<Review>>("reviews", { state: shelf, ...paging.window }, polling);
  const linked = useApi<Review>(`reviews/${first}`, {}, { enabled: Boolean(first) });
  const items = list.data?.items ?? [];

  // Held here, so that a new arrival or a colleague never swaps the pair under a key press.
  const [held, select] = useState<Review>();
  const [followsLink, setFollowsLink] = useState(Boolean(first));

  const index = items.findIndex((item) => item.id === held?.id);
  const selected = items[index] ?? held;

  const [history, setHistory] = useState<Review[]>([]);
  const [undone, setUndone] = useState<Review>();
  const path = (review: Review) => `reviews/${review.id}/decision`;
  const change = useChange(async ({ review, ruling }: { review: Review; ruling?: Ruling }) => {
    const changed = await send<Review>(ruling ? "PUT" : "DELETE", path(review), ruling);
    const earlier = history.filter((one) => one.id !== review.id);
    setHistory(ruling ? [...earlier, changed] : earlier);
    setUndone(ruling ? undefined : changed);
    select(ruling ? (items[index + 1] ?? items[index - 1]) : changed);
  });

  const next = followsLink && !linked.error ? linked.isFetchedAfterMount && linked.data : items[0];
  if (!held && next && !list.isFetching && !change.isPending) {
    select(next);
    setFollowsLink(false);
  }

  function show(review?: Review) {
    if (!change.isPending) change.reset();
    select(review);
  }

  return {
    shelf,
    paging,
    list,
    selected,
    last: history.at(-1),
    undone,
    busy: change.isPending,
    error: change.error ?? linked.error,
    show,
    move: (step: number) => show(items[index + step] ?? selected),
    decide(ruling: Ruling) {
      if (selected && !change.isPending) change.mutate({ review: selected, ruling });
    },
    undo(review: Review) {
      if (!change.isPending) change.mutate({ review });
    },
    changeShelf(to: Shelf) {
      setShelf(to);
      paging.setPage(0);
      show(undefined);
    },
  };
}

export type Queue = ReturnType<typeof useQueue>;
