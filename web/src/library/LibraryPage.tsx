import { LibraryBig, Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { url } from "../api/client";
import { useApi, usePage } from "../api/queries";
import { useCan, useSession } from "../api/session";
import type { Collection, Reference } from "../api/types";
import { capital, clock, counted, titleOf } from "../lib/format";
import { useSettled } from "../lib/useSettled";
import { Heading } from "../ui/Heading";
import { Pager, usePaging } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";
import { Thumbnail } from "../ui/Thumbnail";
import { useVeil, VeilButton } from "../ui/Veil";
import { AddPanel } from "./AddPanel";

const TYPING_MS = 250;

function Tile({ reference }: { reference: Reference }) {
  const { id, kind, duration, collection } = reference;
  const thumbnail = reference.has_previews ? url(`references/${id}/thumbnail`) : null;
  return (
    <li>
      <Link href={`/library/${id}`} className="tile">
        <Thumbnail src={thumbnail} sound={kind === "sound"} />
        <span className="name">
          {titleOf(reference)}
          <small>
            {kind === "image" ? capital(kind) : clock(duration)} · {collection}
          </small>
        </span>
      </Link>
    </li>
  );
}

export function LibraryPage({ hidden }: { hidden: boolean }) {
  const isAdmin = useCan("admin");
  const isEmpty = useSession().library_empty;
  const [adding, setAdding] = useState(isEmpty);
  const [filter, setFilter] = useState({ search: "", collection: "" });
  const paging = usePaging(48);
  const veil = useVeil();
  const search = useSettled(filter.search, TYPING_MS);
  const page = usePage<Reference>("references", { ...filter, search, ...paging.window });
  const collections = useApi<Collection[]>("collections").data ?? [];

  function narrow(change: Partial<typeof filter>) {
    setFilter({ ...filter, ...change });
    paging.setPage(0);
  }

  return (
    <div className={`page ${veil.className}`} hidden={hidden}>
      {!hidden && (
        <Heading title="Library" detail={page.data && counted(page.data.total, "reference")}>
          {!isEmpty && <VeilButton veil={veil} />}
          {isAdmin && (
            <button className="primary" aria-expanded={adding} onClick={() => setAdding(!adding)}>
              <Plus size={16} /> Add references
            </button>
          )}
        </Heading>
      )}
      {isAdmin && adding && <AddPanel collections={collections} />}
      {!isEmpty && (
        <search className="row">
          <input
            type="search"
            className="grows"
            aria-label="Search"
            placeholder="Search by name, label or id"
            maxLength={500}
            value={filter.search}
            onChange={({ target }) => narrow({ search: target.value })}
          />
          <select
            aria-label="Show collection"
            value={filter.collection}
            onChange={({ target }) => narrow({ collection: target.value })}
          >
            <option value="">All collections</option>
            {collections.map(({ name }) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </search>
      )}
      <Loaded query={page}>
        {({ items, total }) =>
          total ? (
            <>
              <ul className="tiles" aria-label="References">
                {items.map((reference) => (
                  <Tile key={reference.id} reference={reference} />
                ))}
              </ul>
              <Pager paging={paging} total={total} />
            </>
          ) : isEmpty ? (
            <Empty icon={LibraryBig} title="No references yet">
              <p>
                A reference is a video, picture or recording to find again. For a large archive, run{" "}
                <code>seenit add FOLDER</code> on the server.
              </p>
            </Empty>
          ) : (
            <Empty icon={SearchX} title="No reference fits this search" />
          )
        }
      </Loaded>
    </div>
  );
}
