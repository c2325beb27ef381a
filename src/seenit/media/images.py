"""Still images, and what animations share with them. Pillow reads both."""

import contextlib
import importlib
import struct
import warnings
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageFile

from seenit.arrays import Pixels
from seenit.errors import UnreadableError
from seenit.media import limits
from seenit.media.base import Frame, Media, OnSound, Wanted, fit
from seenit.workers import report

DECODING_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    LookupError,
    TypeError,
    struct.error,
)
"""What Pillow's plugins raise for a damaged file."""
PLUGINS = {"JPEG": "Jpeg", "JPEG2000": "Jpeg2K", "WEBP": "WebP"}
DRAFT_SHARE = 0.7
"""A JPEG may come out this much smaller than asked, when that lets it decode at half the size."""
ORIENTATION, SUBFILE_TYPE = 274, 254
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
LIGHT = 220

# Pillow's own limit is below what cameras make. Its warnings are about metadata.
Image.MAX_IMAGE_PIXELS = limits.IMAGE_PIXELS
warnings.filterwarnings("ignore", module=r"PIL\.")


def open_image(file: BinaryIO, format_name: str) -> Image.Image:
    """Read the header. Only this format's plugin is imported, where Pillow would import all."""
    if format_name == "HEIF":
        import pi_heif

        pi_heif.register_heif_opener(decode_threads=1, thumbnails=False, depth_images=False)
    elif format_name == "PNG":
        from PIL import PngImagePlugin

        PngImagePlugin.MAX_TEXT_CHUNK = limits.PNG_METADATA_BYTES
    else:
        importlib.import_module(f"PIL.{PLUGINS.get(format_name, format_name.title())}ImagePlugin")
    try:
        image = Image.open(file, formats=[format_name])
    except Image.DecompressionBombError as error:
        raise UnreadableError(
            f"its picture is over the limit of {limits.IMAGE_PIXELS // 10**6} megapixels"
        ) from error
    except DECODING_ERRORS as error:
        raise UnreadableError(f"it is a damaged or unusual {format_name} image") from error
    limits.check_pixels(*image.size, limits.IMAGE_PIXELS)
    return image


def orientation(image: Image.Image) -> int:
    # Pillow turns a TIFF itself, and would decode a whole PNG to look for EXIF at its end.
    if image.format == "TIFF" or (image.format == "PNG" and "exif" not in image.info):
        return 1
    with contextlib.suppress(*DECODING_ERRORS):
        if (value := image.getexif().get(ORIENTATION)) in UPRIGHT:
            return int(value)
    return 1


def shown_size(image: Image.Image) -> tuple[int, int]:
    return (image.height, image.width) if orientation(image) >= 5 else image.size


def picture(image: Image.Image, side: int) -> Pixels:
    """The current frame as a viewer shows it."""
    turn = UPRIGHT.get(orientation(image))
    if image.mode.startswith(("I", "F")):
        image = _eight_bit(image, side)
    if image.has_transparency_data:
        image = image if image.mode == "RGBA" else image.convert("RGBA")
    elif image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    size = fit(*image.size, side)
    if size != image.size:
        image = image.resize(size, Image.Resampling.HAMMING, reducing_gap=1.5)
    if image.mode == "RGBA":
        image = _on_background(image)
    if turn is not None:
        image = image.transpose(turn)
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def _eight_bit(image: Image.Image, side: int) -> Image.Image:
    """Pillow's own conversion clips deep grey to white."""
    grey = image.convert("F").resize(fit(*image.size, side), Image.Resampling.BOX)
    values = np.nan_to_num(np.asarray(grey), posinf=0, neginf=0).clip(0)
    brightest = float(values.max())
    # Instruments put 8 to 14 bits in a deeper file, and floats run up to 1.
    white = next((full for full in (1, 255, 1023, 4095, 65535) if brightest <= full), brightest)
    return Image.fromarray((values * (255 / white)).round().astype(np.uint8))


def _on_background(image: Image.Image) -> Image.Image:
    """Over white, unless white would hide it."""
    grey, alpha = np.asarray(image.convert("LA")).reshape(-1, 2).T
    visible = grey[alpha > 127]
    is_light = visible.size and np.mean(visible > LIGHT) > 0.9
    background = Image.new("RGBA", image.size, "black" if is_light else "white")
    return Image.alpha_composite(background, image)


@contextlib.contextmanager
def _accepting_damage() -> Iterator[None]:
    before, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, True
    try:
        yield
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = before


class Still(Media):
    """Each page of a TIFF or HEIF file is a track."""

    def __init__(self, file: BinaryIO, format_name: str, image: Image.Image) -> None:
        self._file, self._format = file, format_name
        self._unread: Image.Image | None = image
        self._latest: tuple[int, int, Pixels] | None = None
        self.kind, self.problems = "image", []
        self.width, self.height = shown_size(image)
        self._pages = [image.tell()]
        if format_name in ("TIFF", "HEIF"):
            self._find_pages(image)

    def _find_pages(self, image: Image.Image) -> None:
        for page in range(4 * limits.PICTURE_TRACKS):
            try:
                image.seek(page)
            except EOFError:
                break
            except DECODING_ERRORS:
                self._note("some of its pages are damaged")
                break
            is_thumbnail = getattr(image, "tag_v2", {}).get(SUBFILE_TYPE) == 1
            if page != self._pages[0] and not is_thumbnail:
                self._pages.append(page)
        if len(self._pages) > limits.PICTURE_TRACKS:
            raise UnreadableError(f"it has more pages than the limit of {limits.PICTURE_TRACKS}")
        self._unread = None

    @property
    def duration(self) -> float:
        return 0.0

    def samples(
        self, side: int, interval: float, threads: int = 1, on_sound: OnSound | None = None
    ) -> Iterator[Frame]:
        for track in range(len(self._pages)):
            report(track / len(self._pages))
            try:
                yield from self.frames(0, 0, side, track)
            except UnreadableError:
                if not track:
                    raise
                self._note("some of its pages are damaged")

    def frames(
        self, start: float, end: float, side: int, track: int = 0, wanted: Wanted | None = None
    ) -> Iterator[Frame]:
        if 0 <= track < len(self._pages) and (not wanted or wanted(0.0)):
            if not self._latest or self._latest[:2] != (track, side):
                self._latest = track, side, self._salvage(self._pages[track], side)
            yield Frame(0.0, self._latest[2], track)

    def _salvage(self, page: int, side: int) -> Pixels:
        try:
            with contextlib.suppress(*DECODING_ERRORS):
                return self._decode(page, side)
            with _accepting_damage():
                pixels = self._decode(page, side)
        except DECODING_ERRORS as error:
            raise UnreadableError(f"it is a damaged or unusual {self._format} image") from error
        except MemoryError as error:
            raise UnreadableError("there is not enough memory to decode it") from error
        self._note("it is cut short or damaged, and part of the picture is missing")
        return pixels

    def _decode(self, page: int, side: int) -> Pixels:
        # Pillow decodes an opened image once, at one size.
        image, self._unread = self._unread or open_image(self._file, self._format), None
        if page != image.tell():
            image.seek(page)
            limits.check_pixels(*image.size, limits.IMAGE_PIXELS)
        if self._format == "JPEG":
            image.draft(None, fit(*image.size, max(1, round(DRAFT_SHARE * side))))
        image.load()
        return picture(image, side)

    def _note(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def close(self) -> None:
        self._file.close()
