import type { SubmitEvent } from "react";
import { send } from "../api/client";
import { useApi, useChange } from "../api/queries";
import { useSession } from "../api/session";
import type { Collection } from "../api/types";
import { capital } from "../lib/format";
import { Failure, Loaded } from "../ui/states";

const EVIDENCE = { "picture,sound": "Picture and sound", picture: "Picture", sound: "Sound" };

function CollectionForm({ collection }: { collection: Collection }) {
  const session = useSession();
  const save = useChange((form: FormData) =>
    send("PUT", `collections/${encodeURIComponent(collection.name)}`, {
      flag: form.get("flag") ? Number(form.get("flag")) : null,
      review: form.get("review") ? Number(form.get("review")) : null,
      evidence: String(form.get("evidence")).split(","),
    }),
  );
  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    save.mutate(new FormData(event.currentTarget));
  }
  return (
    <form
      className="line fields"
      aria-label={collection.name}
      onSubmit={submit}
      onChange={save.reset}
    >
      <strong className="name">{collection.name}</strong>
      {(["review", "flag"] as const).map((name) => (
        <label key={name} className="field number">
          {capital(name)} from
          <input
            name={name}
            type="number"
            min={0.001}
            max={1}
            step="any"
            placeholder={String(session[name])}
            defaultValue={collection[name] ?? ""}
          />
        </label>
      ))}
      <label className="field">
        Match on
        <select name="evidence" defaultValue={collection.evidence.toSorted().join()}>
          {Object.entries(EVIDENCE).map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      </label>
      <button aria-live="polite">{save.isSuccess ? "Saved" : "Save"}</button>
      <Failure error={save.error} />
    </form>
  );
}

export function Collections() {
  return (
    <section className="stack tight">
      <h2>Collections</h2>
      <p className="quiet">A threshold left empty is the server's own.</p>
      <Loaded query={useApi<Collection[]>("collections")}>
        {(collections) => (
          <ul className="card rows">
            {!collections.length && <li className="line quiet">The first reference makes one.</li>}
            {collections.map((collection) => (
              <li key={collection.name}>
                <CollectionForm collection={collection} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </section>
  );
}
