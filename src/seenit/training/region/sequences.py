"""Videos of different lengths in one batch, and Chamfer similarity between them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from seenit.arrays import Floats
from seenit.models.region import lengthened

BELOW_ANY_SIMILARITY = -1e4


class Videos(NamedTuple):
    features: Tensor
    """[batch, frames, 9, dimensions]"""
    mask: Tensor
    """[batch, frames]: False on the padding, which comes last."""

    def to(self, device: torch.device) -> "Videos":
        return Videos(self.features.to(device), self.mask.to(device))


def padded(videos: Sequence[Floats], most_frames: int) -> Videos:
    tensors = [torch.tensor(lengthened(video[:most_frames])).float() for video in videos]
    features = pad_sequence(tensors, batch_first=True)
    lengths = torch.tensor([len(tensor) for tensor in tensors])
    return Videos(features, torch.arange(features.shape[1]) < lengths[:, None])


def shuffle_regions(videos: Videos, chance: float, generator: torch.Generator) -> Videos:
    """With this chance for each video, put each of its frames' regions in a random order."""
    keys = torch.rand(videos.features.shape[:3], generator=generator)
    is_shuffled = torch.rand(len(keys), 1, 1, generator=generator) < chance
    order = (keys * is_shuffled).argsort(dim=2, stable=True)
    return Videos(videos.features.take_along_dim(order[..., None], 2), videos.mask)


def frame_matrix(first: Tensor, second: Tensor) -> Tensor:
    """[batch, n, m]: for each pair of frames, the mean of the first's regions' best matches."""
    products = first.flatten(1, 2) @ second.flatten(1, 2).transpose(1, 2)
    best = torch.unflatten(products, 2, (-1, second.shape[2])).max(3).values
    return torch.unflatten(best, 1, (-1, first.shape[2])).mean(2)


def best_in_rows(matrix: Tensor, columns: Tensor) -> Tensor:
    return matrix.masked_fill(~columns[:, None], BELOW_ANY_SIMILARITY).amax(2)


def chamfer(matrix: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """[batch]: the mean over real rows of the greatest value in a real column."""
    return (best_in_rows(matrix, columns) * rows).sum(1) / rows.sum(1)


def plain_chamfer(first: Videos, second: Videos) -> Tensor:
    """The baseline with nothing learnt: Chamfer over regions, then over frames."""
    return chamfer(frame_matrix(first.features, second.features), first.mask, second.mask)
