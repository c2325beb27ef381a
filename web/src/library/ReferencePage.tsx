import { ArrowLeft } from "lucide-react";
import { Link, useLocation } from "wouter";
import { send } from "../api/client";
import { queryClient, useApi, useChange } from "../api/queries";
import { useCan } from "../api/session";
import type { Reference } from "../api/types";
import { Player } from "../evidence/Player";
import { referenceSource } from "../evidence/sources";
import { usePlayhead } from "../evidence/usePlayhead";
import { shapeOf, titleOf, when } from "../lib/format";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Heading } from "../ui/Heading";
import { Failure, Loaded } from "../ui/states";
import { IgnoredStretches } from "./IgnoredStretches";

function Details({ reference }: { reference: Reference }) {
  const playhead = usePlayhead(reference.duration);
  const isAdmin = useCan("admin");
  const [, navigate] = useLocation();
  const removal = useChange(async () => {
    await send("DELETE", `references/${reference.id}`);
    navigate("/library");
    queryClient.removeQueries({ queryKey: ["fixed"] });
  });
  const facts = {
    File: reference.reference,
    Collection: reference.collection,
    Added: when(reference.added),
    Id: reference.id,
  };
  return (
    <>
      <Heading title={titleOf(reference)} detail={shapeOf(reference)}>
        <Link href="/library" className="button">
          <ArrowLeft size={16} /> Library
        </Link>
        {isAdmin && (
          <ConfirmButton
            action="Remove"
            question="Remove this reference?"
            onConfirm={() => removal.mutate()}
          >
            It is no longer matched. Its pictures are deleted, and so are the uploads that were kept
            only for matching it. This can't be undone.
          </ConfirmButton>
        )}
      </Heading>
      <Failure error={removal.error} />
      <div className="beside">
        <div className="card padded">
          <Player label="Reference" source={referenceSource(reference)} playhead={playhead} />
        </div>
        <div className="stack">
          <dl className="card padded">
            {Object.entries(facts).map(([name, value]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
          {reference.duration > 0 && <IgnoredStretches reference={reference} playhead={playhead} />}
        </div>
      </div>
    </>
  );
}

export function ReferencePage({ id }: { id: string }) {
  return (
    <div className="page">
      <Loaded query={useApi<Reference>(`references/${id}`)}>
        {(reference) => <Details reference={reference} />}
      </Loaded>
    </div>
  );
}
