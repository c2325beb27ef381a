"""Times and segments as people read them."""

from seenit.types import Segment


def clock(seconds: float, decimals: int = 0) -> str:
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    end = f"{rest:0{decimals + 3 if decimals else 2}.{decimals}f}"
    return f"{hours}:{minutes:02}:{end}" if hours else f"{minutes}:{end}"


def stretch(start: float, end: float) -> str:
    return f"{clock(start)}-{clock(end)}" if end > start else clock(start)


def where(segment: Segment) -> str:
    """Such as "0:04-0:16 is 1:01-1:13, mirrored"."""
    query, ref = (
        stretch(segment.query_start, segment.query_end),
        stretch(segment.ref_start, segment.ref_end),
    )
    if segment.query_end:
        parts = [f"{query} is {ref}" if segment.ref_end else f"shown {query}"]
    else:
        parts = [f"is the frame at {ref}" if segment.ref_end else "the same picture"]
    if shot := segment.ref_shot:
        parts.append(f"in the shot {stretch(shot.start, shot.end)}")
    if segment.mirrored:
        parts.append("mirrored")
    if abs(segment.speed - 1) >= 0.02:
        parts.append(f"{segment.speed:.2f}x")
    if "sound" in segment.evidence:
        parts.append(" and ".join(segment.evidence))
    return ", ".join(parts)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
