import { ChevronLeft, ChevronRight } from "lucide-react";
import { useEffect, useState } from "react";
import { clamp } from "../lib/format";

export function usePaging(limit: number) {
  const [page, setPage] = useState(0);
  return { page, setPage, window: { limit, offset: page * limit } };
}

export function Pager({ paging, total }: { paging: ReturnType<typeof usePaging>; total: number }) {
  const { page, setPage } = paging;
  const last = Math.max(0, Math.ceil(total / paging.window.limit) - 1);
  // The last page can empty while it is on screen.
  useEffect(() => {
    if (page > last) setPage(last);
  }, [page, last, setPage]);
  if (!last) return null;
  const jump = (text: string) => setPage(clamp(Math.round(Number(text)) - 1 || 0, last));
  return (
    <nav className="pager" aria-label="Pages">
      <button aria-label="Previous page" disabled={!page} onClick={() => setPage(page - 1)}>
        <ChevronLeft size={16} />
      </button>
      <input
        key={page}
        aria-label="Page"
        inputMode="numeric"
        defaultValue={page + 1}
        onBlur={({ target }) => jump(target.value)}
        onKeyDown={(event) => event.key === "Enter" && jump(event.currentTarget.value)}
      />
      <span className="quiet">of {(last + 1).toLocaleString("en")}</span>
      <button aria-label="Next page" disabled={page >= last} onClick={() => setPage(page + 1)}>
        <ChevronRight size={16} />
      </button>
    </nav>
  );
}
