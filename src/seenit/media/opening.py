"""Tell a file's kind by its content and open it.

Each reader is imported when it is first needed, so an image doesn't wait for FFmpeg to load.
"""

from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from seenit.errors import NotMediaError, UnreadableError
from seenit.media import formats
from seenit.media.base import Media
from seenit.media.walking import cause, open_file

SURE_SCORE = 25
"""FFmpeg rates its guess at a format out of 100, and takes any bytes for something below this."""


def open_media(path: Path) -> Media:
    """Raises `NotMediaError` only where neither the content nor the name suggests media."""
    with ExitStack() as cleanup:
        file = cleanup.enter_context(open_file(path))
        try:
            head = file.read(formats.HEAD_BYTES)
        except OSError as error:
            raise UnreadableError(cause(error)) from error
        image_format = formats.identify(formats.IMAGE_SIGNATURES, head)
        if image_format and (media := _open_image(file, image_format)):
            cleanup.pop_all()
            return media
    return _open_recording(path, head)


def _open_image(file: BinaryIO, format_name: str) -> Media | None:
    from seenit.media.animation import Animation, is_animated
    from seenit.media.images import Still, open_image

    image = open_image(file, format_name)
    if format_name == "JPEG" and formats.is_motion_jpeg(file, image.width * image.height):
        return None
    return (Animation if is_animated(image) else Still)(file, format_name, image)


def _open_recording(path: Path, head: bytes) -> Media:
    has_signature = formats.starts_with(formats.CONTAINER_SIGNATURE, head)
    expected = has_signature or formats.has_media_name(path)
    refusal = UnreadableError if expected else NotMediaError
    if not head:
        raise refusal("it is empty")
    if unsupported := formats.identify(formats.UNSUPPORTED_SIGNATURES, head):
        raise UnreadableError(f"it is {unsupported}, which seenit can't read")
    if formats.starts_with(formats.PLAYLIST_SIGNATURE, head):
        raise refusal("it is a playlist; give seenit the files that it lists")
    if formats.is_text(head) and not has_signature:
        is_code = path.suffix.lower() in formats.SOURCE_CODE_SUFFIXES
        raise (NotMediaError if is_code else refusal)("it is text, not a video, an image or sound")

    from seenit.media.container import Container, UnknownFormatError
    from seenit.media.video import Recording

    unknown = "it is not a video, an image or sound in a format that seenit knows"
    try:
        container = Container(path)
    except UnknownFormatError as error:
        if has_signature:
            unknown = "it is damaged or incomplete: its header or index can't be read"
        raise refusal(unknown) from error
    with ExitStack() as cleanup:
        cleanup.callback(container.close)
        if container.av.probe_score <= SURE_SCORE and not expected:
            raise NotMediaError(unknown)
        media = Recording(container)
        cleanup.pop_all()
        return media
