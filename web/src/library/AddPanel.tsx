import { useId, useState } from "react";
import { Link } from "wouter";
import type { AddJob, Collection } from "../api/types";
import { useUploads } from "../api/useUploads";
import { sentence } from "../lib/format";
import { DropZone } from "../ui/DropZone";
import { Transfers } from "../ui/Transfers";

const OUTCOMES = { added: "Added", exists: "Already there", partial: "Added in part" };

export function AddedOutcome({ job: { result, error } }: { job: AddJob }) {
  if (!result || result.status === "unreadable") {
    return <span className="bad">{sentence(`Not added: ${result?.error ?? error}`)}</span>;
  }
  const remark = result.error ?? result.note;
  return (
    <span>
      <Link href={`/library/${result.id}`}>{OUTCOMES[result.status]}</Link>
      {remark && <span className="quiet">: {remark}</span>}
    </span>
  );
}

export function AddPanel({ collections }: { collections: Collection[] }) {
  const [details, setDetails] = useState({ collection: "", label: "" });
  const uploads = useUploads<AddJob>("references");
  const known = useId();
  const field = (name: keyof typeof details) => ({
    value: details[name],
    maxLength: 200,
    onChange: ({ target }: { target: HTMLInputElement }) =>
      setDetails({ ...details, [name]: target.value }),
  });
  return (
    <>
      <div className="card padded adding">
        <div className="stack tight">
          <label className="field">
            Collection
            <input list={known} placeholder="default" {...field("collection")} />
          </label>
          <datalist id={known}>
            {collections.map(({ name }) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          <label className="field">
            Label
            <input placeholder="Optional" {...field("label")} />
          </label>
        </div>
        <DropZone
          title="Drop files to register"
          hint="The library keeps fingerprints and small pictures, not the files"
          small
          multiple
          onFiles={(files) =>
            files.forEach((file) => uploads.start([file], { ...details, wait: 30 }))
          }
        />
      </div>
      <Transfers {...uploads} outcome={(job) => <AddedOutcome job={job} />} />
    </>
  );
}
