"""A published backbone as an encoder, untrained."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn

from seenit.errors import SeenitError
from seenit.training.backbones import load_backbone
from seenit.training.export import (
    BACKGROUND_SIZE,
    NEAREST,
    check_fits,
    describe_background,
    export_encoder,
)
from seenit.training.pictures import load_pictures, reading_side
from seenit.training.recipes import QUIET, Watch
from seenit.training.whitening import UnitLength


def import_backbone(
    name: str,
    out: Path,
    size: int | None = None,
    background: Sequence[Path] = (),
    watch: Watch = QUIET,
) -> None:
    """`background` holds pictures unrelated to any reference, which give each vector its bias."""
    backbone = load_backbone(name, size)
    check_fits(backbone)
    network, vectors = nn.Sequential(backbone, UnitLength()), torch.empty(0, backbone.width)
    if background:
        files = background[:: max(1, len(background) // BACKGROUND_SIZE)]
        side = reading_side(backbone.size)
        pictures = load_pictures(watch.each("reading", files), side, watch)
        if len(pictures.pixels) < NEAREST:
            raise SeenitError(f"the background needs at least {NEAREST} different pictures")
        vectors = describe_background(network, pictures, backbone.size)
    watch.advance("exporting", 0)
    source = Path(name).resolve().name if Path(name).is_dir() else name
    export_encoder(network, vectors, backbone.size, out, method="import", backbone=source)
