"""Repeats and programmes in the formats that players and spreadsheets read."""

from collections.abc import Sequence
from pathlib import Path

from seenit.structure.results import Programme, Repeat
from seenit.tables import save_table

COMMERCIAL_BREAK = 3
ONE_BREAK = 2.0
"""Spots that are closer than this are skipped in one jump."""


def write_csv(path: Path, repeats: Sequence[Repeat]) -> None:
    rows = (
        (number, each.video, each.start, each.end, round(each.end - each.start, 3))
        for number, repeat in enumerate(repeats, 1)
        for each in repeat.occurrences
    )
    save_table(path, ["group", "video", "start", "end", "duration"], rows)


def write_edl(path: Path, video: str, repeats: Sequence[Repeat], longest: float) -> None:
    """Kodi's list of breaks. A repeat of over `longest` seconds is a rerun, and isn't skipped."""
    spots = (repeat for repeat in repeats if repeat.duration <= longest)
    breaks: list[list[float]] = []
    for each in sorted(each for spot in spots for each in spot.occurrences if each.video == video):
        if breaks and each.start - breaks[-1][1] < ONE_BREAK:
            breaks[-1][1] = max(breaks[-1][1], each.end)
        else:
            breaks.append([each.start, each.end])
    lines = (f"{start:.3f}\t{end:.3f}\t{COMMERCIAL_BREAK}\n" for start, end in breaks)
    path.write_text("".join(lines), "ascii", newline="\n")


def write_chapters(path: Path, programmes: Sequence[Programme]) -> None:
    """FFmpeg's metadata format."""
    chapters = (
        f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={round(each.start * 1000)}\n"
        f"END={round(each.end * 1000)}\ntitle=Programme {number}\n"
        for number, each in enumerate(programmes, 1)
    )
    path.write_text(";FFMETADATA1\n" + "".join(chapters), "ascii", newline="\n")
