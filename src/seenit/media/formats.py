"""The formats that seenit reads, and how to tell them by their first bytes or their names."""

import os
import re
from pathlib import Path
from typing import BinaryIO

HEAD_BYTES = 4096
PICTURES_IN_A_PHOTO = 5

IMAGE_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n",
    "GIF": rb"GIF8[79]a",
    "WEBP": rb"RIFF....WEBP",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1....(....){0,4}avi[fs])",
    "HEIF": rb"....ftyp(hei[cxms]|mif1)",
    "JPEG2000": rb"\0\0\0\x0cjP  \r\n\x87\n....ftypjp|\xff\x4f\xff\x51",
    "PSD": rb"8BPS\0\x01",
    "PPM": rb"P[1-6]\s+(#[^\n]*\s+)*\d+\s+\d+\s",
    "QOI": rb"qoif",
    "ICO": rb"\0\0\x01\0[^\0]\0...\0[\0\x01]\0",
}
"""By Pillow's names. Its other formats are rare, or like EPS run another program."""

UNSUPPORTED_SIGNATURES = {
    "a JPEG XL image": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "an OpenEXR image": rb"\x76\x2f\x31\x01",
    "a camera's raw image": rb"FUJIFILMCCD-RAW|IIR[OS]|IIU\0|....ftypcrx ",
}

PLAYLIST_SIGNATURE = rb"(\xef\xbb\xbf)?\s*(#EXTM3U|ffconcat |\[playlist\]|v=0\s)|.{0,200}<MPD\b"

CONTAINER_SIGNATURE = (
    rb"....(ftyp|moov|mdat|moof|styp)|\x1a\x45\xdf\xa3|RIFF....(AVI |WAVE)|OggS|FLV\x01|fLaC"
    rb"|ID3[\x02-\x04]|\x30\x26\xb2\x75|\0\0\x01[\xba\xb3]|FORM....AIF|\.RMF|\x06\x0e\x2b\x34"
    rb"|(G.{187}){3}G.*\0|YUV4MPEG2 |#!AMR"
)
"""Only to tell a damaged video from a file that never was one. FFmpeg picks the demuxer."""

DEMUXERS = (
    "mov,matroska,avi,asf,flv,live_flv,mpegts,mpeg,ogg,mxf,nut,rm,dv,wtv,gxf,ivf,dhav,swf,nsv,"
    "yuv4mpegpipe,h264,hevc,vvc,av1,obu,m4v,mpegvideo,vc1,h263,dnxhd,mjpeg,mpjpeg,jpeg_pipe,"
    "bink,smk,mp3,aac,loas,ac3,eac3,dts,truehd,flac,wav,w64,aiff,caf,au,amr,ape,wv,tta,mpc,mpc8,"
    "dsf,voc"
)
"""None of these opens another file or an address, as playlists and concat scripts do."""

MEDIA_SUFFIXES = frozenset(
    """
    3g2 3gp asf avi divx dv f4v flv h264 h265 hevc m2t m2ts m2v m4v mjpeg mjpg mkv mov mp4 mpeg
    mpg mts mxf ogv qt rm rmvb ts vob webm wmv wtv y4m
    apng arw avif bmp cr2 cr3 dng exr gif heic heif jfif jp2 jpe jpeg jpg jxl nef orf png psd raf
    rw2 tga tif tiff webp
    aac ac3 aif aiff amr ape caf flac m4a m4b mka mp2 mp3 oga ogg opus wav wma wv
    """.split()  # noqa: SIM905
)
SOURCE_CODE_SUFFIXES = (".ts", ".mts")
"""TypeScript shares these with transport streams."""


def starts_with(signature: bytes, head: bytes) -> bool:
    return re.match(signature, head, re.DOTALL) is not None


def identify(signatures: dict[str, bytes], head: bytes) -> str | None:
    return next((name for name, start in signatures.items() if starts_with(start, head)), None)


def is_text(head: bytes) -> bool:
    has_utf16_mark = head[:2] in (b"\xff\xfe", b"\xfe\xff") and b"\0\n" in head.replace(
        b"\n\0", b"\0\n"
    )
    return has_utf16_mark or not re.search(rb"[\0-\x08\x0e-\x19]", head)


def has_media_name(path: Path) -> bool:
    # macOS keeps the attributes of clip.mp4 in ._clip.mp4 on disks that have no place for them.
    return path.suffix[1:].lower() in MEDIA_SUFFIXES and not path.name.startswith("._")


def is_motion_jpeg(file: BinaryIO, pixels: int) -> bool:
    """Many JPEGs end to end, as cameras stream them. A photo holds only a few."""
    if file.seek(0, os.SEEK_END) < pixels // 2:
        return False
    file.seek(0)
    return file.read(min(4 * pixels, 1 << 23)).count(b"\xff\xd9\xff\xd8\xff") > PICTURES_IN_A_PHOTO
