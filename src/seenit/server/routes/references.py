"""The library's references and collections."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Query, Response
from pydantic import Field

from seenit.server.problems import not_found
from seenit.server.routes.common import Admin, Reviewer, Served, VisibleReference, answers_with
from seenit.server.shapes import Body, Frame, Page, Paging, Seconds, Window
from seenit.server.text import plain, to_json
from seenit.types import Collection, Evidence, Reference, Span

router = APIRouter(tags=["References"])
Threshold = Annotated[float, Field(gt=0, le=1)]


class Search(Paging):
    search: str = Field("", max_length=500, description="Text in the name, label or id.")
    collection: str | None = None
    order: Literal["newest", "oldest"] = "newest"


class Stretch(Body):
    start: Seconds
    end: Seconds


class CollectionSettings(Body):
    flag: Threshold | None = Field(None, description="Null leaves the server's in force.")
    review: Threshold | None = None
    evidence: list[Evidence] = Field(["picture", "sound"], min_length=1, max_length=2)


@router.get("/references", response_model=Page[Reference])
def list_references(chosen: Annotated[Search, Query()], service: Served, caller: Reviewer) -> Any:
    """List or search the library."""
    store, wanted = service.library.store, (chosen.search, chosen.collection)
    with store.snapshot():
        total, limit, offset = store.count(*wanted), chosen.limit, chosen.offset
        if chosen.order == "newest":
            end = max(0, total - offset)
            limit, offset = min(limit, end), max(0, end - limit)
        items = list(store.references(*wanted, limit, offset))
    return {"items": plain(items[::-1] if chosen.order == "newest" else items), "total": total}


@router.get("/references/{id}", response_model=Reference)
def get_reference(reference: VisibleReference) -> Any:
    """One reference."""
    return plain(reference)


@router.delete("/references/{id}", status_code=204)
def remove_reference(caller: Admin, reference: VisibleReference, service: Served) -> None:
    """Forget a reference and its pictures, with the uploads that were kept for matching it."""
    service.remove(reference, caller.actor)


@router.put("/references/{id}/ignored", response_model=Reference)
def ignore_stretches(
    caller: Admin, reference: VisibleReference, stretches: list[Stretch], service: Served
) -> Any:
    """Replace the stretches that are not to be matched, such as an intro."""
    changed = service.library.ignore(reference.id, [Span(one.start, one.end) for one in stretches])
    note = ", ".join(f"{span.start:g}-{span.end:g} s" for span in changed.ignored) or "none"
    name = plain(reference.reference)
    service.audit.record(caller.actor, "ignore_stretches", name, note=note, reference=changed.id)
    return plain(changed)


@router.get(
    "/references/{id}/thumbnail", response_class=Response, responses=answers_with("image/jpeg")
)
def reference_thumbnail(reference: VisibleReference, service: Served) -> Response:
    """One preview, from a third of the way in. Sound has none."""
    if not (preview := service.library.preview(reference.id, reference.duration / 3)):
        raise not_found("picture")
    return Response(preview.jpeg, media_type="image/jpeg")


@router.get("/references/{id}/frames")
def reference_frames(
    reference: VisibleReference, window: Annotated[Window, Query()], service: Served
) -> list[Frame]:
    """The previews in a stretch, from the last one before it. The original file isn't needed."""
    store = service.library.store
    with store.snapshot():
        key = store.key(reference.id)
        near = store.previews_around(key, window.start)
        start = max((one.time for one in near if one.time <= window.start), default=0)
        return list(map(Frame.of, store.previews(key, Span(start, window.start + window.seconds))))


@router.get("/collections", response_model=list[Collection])
def list_collections(service: Served, caller: Reviewer) -> Any:
    """Those that hold a reference or have settings."""
    return plain(service.library.collections())


@router.put("/collections/{name:path}")
def set_collection(
    caller: Admin,
    name: Annotated[str, Path(min_length=1, max_length=200)],
    settings: CollectionSettings,
    service: Served,
) -> Collection:
    """Give a collection its own thresholds, or have it match on picture or sound alone."""
    evidence = tuple(sorted(set(settings.evidence)))
    collection = Collection(name, settings.flag, settings.review, evidence)
    service.library.set_collection(collection)
    note = to_json(settings.model_dump())
    service.audit.record(caller.actor, "set_collection", name, note=note)
    return collection
