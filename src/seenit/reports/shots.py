"""Shots in the formats of other tools: PySceneDetect's CSV, CMX 3600 and OpenTimelineIO."""

import csv
import io
import json
import re
from pathlib import Path

from seenit.boundaries.results import Shot, Shots

SCENE_COLUMNS = [
    "Scene Number",
    *("Start Frame", "Start Timecode", "Start Time (seconds)"),
    *("End Frame", "End Timecode", "End Time (seconds)"),
    *("Length (frames)", "Length (timecode)", "Length (seconds)"),
]
LONGEST_TITLE = 70


def timestamp(seconds: float) -> str:
    """HH:MM:SS.mmm"""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def timecode(frame: int, rate: float) -> str:
    """HH:MM:SS:FF, non-drop: at 29.97 frames a second it counts to 30."""
    seconds, frames = divmod(frame, max(1, round(rate)))
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}:{frames:02}"


def scene_list(result: Shots) -> str:
    """As `scenedetect list-scenes` writes it, where frames count from 1."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["Timecode List:", *(timestamp(shot.start) for shot in result.shots[1:])])
    writer.writerow(SCENE_COLUMNS)
    for number, shot in enumerate(result.shots, 1):
        frames = shot.start_frame + 1, shot.end_frame, shot.end_frame - shot.start_frame
        row: list[object] = [number]
        for frame, time in zip(frames, (shot.start, shot.end, shot.end - shot.start), strict=True):
            row += frame, timestamp(time), f"{time:.3f}"
        writer.writerow(row)
    return text.getvalue()


def _mixed(shot: Shot, rate: float) -> range:
    """The frames of the transition that begins a shot."""
    return range(round(shot.transition_start * rate), round(shot.transition_end * rate))


def edl(result: Shots) -> str:
    """Every event is a cut: the transitions are already in the picture, and are only noted."""
    # A line break in a name would start a line of the list.
    name = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", "_", Path(result.video).name)
    rate = result.frame_rate
    lines = [f"TITLE: {Path(name).stem[:LONGEST_TITLE]}", "FCM: NON-DROP FRAME", ""]
    for number, shot in enumerate(result.shots, 1):
        span = f"{timecode(shot.start_frame, rate)} {timecode(shot.end_frame, rate)}"
        lines += f"{number:03}  AX       V     C        {span} {span}", f"* FROM CLIP NAME: {name}"
        if shot.transition and (mixed := _mixed(shot, rate)):
            span = f"{timecode(mixed.start, rate)} {timecode(mixed.stop, rate)}"
            lines.append(f"* COMMENT: {shot.transition.upper()} TRANSITION {span}")
        lines.append("")
    return "\r\n".join(lines)


def _node(schema: str, **fields: object) -> dict[str, object]:
    return {"OTIO_SCHEMA": schema, **fields}


def otio(result: Shots) -> str:
    """One track with a clip for each shot, and a marker over each gradual transition."""
    rate, video = result.frame_rate, Path(result.video)

    def span(frames: range) -> object:
        start, length = (
            _node("RationalTime.1", rate=rate, value=float(count))
            for count in (frames.start, len(frames))
        )
        return _node("TimeRange.1", start_time=start, duration=length)

    def clip(number: int, shot: Shot) -> object:
        mixed = _mixed(shot, rate)
        marker = _node("Marker.2", name=shot.transition, color="ORANGE", marked_range=span(mixed))
        return _node(
            "Clip.2",
            name=f"Shot {number}",
            source_range=span(range(shot.start_frame, shot.end_frame)),
            markers=[marker] if mixed else [],
            metadata={"seenit": {"transition": shot.transition}},
            media_references={"DEFAULT_MEDIA": source},
            active_media_reference_key="DEFAULT_MEDIA",
        )

    whole = span(range(result.shots[-1].end_frame))
    source = _node(
        "ExternalReference.1", target_url=video.absolute().as_uri(), available_range=whole
    )
    clips = [clip(number, shot) for number, shot in enumerate(result.shots, 1)]
    track = _node("Track.1", name="Shots", kind="Video", children=clips)
    timeline = _node("Timeline.1", name=video.stem, tracks=_node("Stack.1", children=[track]))
    return json.dumps(timeline, indent=2, ensure_ascii=False) + "\n"


FORMATS = {"csv": scene_list, "edl": edl, "otio": otio}
