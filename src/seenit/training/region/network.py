"""The similarity of two videos, from their region features."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from seenit.training.region.attention import HEADS, Layer, silenced, sinusoids
from seenit.training.region.cann import Cann
from seenit.training.region.recipe import Recipe
from seenit.training.region.sequences import Videos, chamfer, frame_matrix


class Comparison(NamedTuple):
    matrix: Tensor
    """[batch, n / 4, m / 4], before Htanh."""
    rows: Tensor
    columns: Tensor
    overall: Tensor | None
    """[batch]: what the global tokens predict. It guides training and is no part of the score."""

    @property
    def similarity(self) -> Tensor:
        """[batch], from -1 to 1."""
        return chamfer(functional.hardtanh(self.matrix), self.rows, self.columns)


class Transformer(nn.Module):
    """One layer within each video and one across the two. Token 0 stands for the whole video."""

    def __init__(self, dimensions: int, positions: bool) -> None:
        super().__init__()
        width = HEADS * dimensions
        self.token = nn.Parameter(torch.randn(1, 1, width))
        # At full strength the positions would make any two videos' nth frames look alike.
        self.position_gain = nn.Parameter(torch.tensor(0.1)) if positions else None
        self.within, self.across = Layer(width, positions), Layer(width, positions)
        self.head = nn.Sequential(nn.Linear(width, dimensions), nn.ReLU(), nn.Linear(dimensions, 1))

    def encode(self, videos: Videos) -> Videos:
        features, mask = videos
        frames = features.flatten(2) * features.shape[3] ** 0.5
        tokens = torch.cat([self.token.expand(frames.shape[0], -1, -1), frames], 1)
        mask = torch.cat([mask[:, :1], mask], 1)
        if self.position_gain is not None:
            tokens = tokens + self.position_gain * sinusoids(tokens)
        return Videos(self.within(tokens, tokens, mask), mask)

    def exchange(self, first: Videos, second: Videos) -> tuple[Videos, Videos, Tensor]:
        """Each video's frames once it has attended to the other, and the overall similarity."""
        sides, summaries = [], []
        for own, other in (first, second), (second, first):
            tokens = self.across(own.features, other.features, other.mask)
            sides.append(Videos(tokens[:, 1:].unflatten(2, (HEADS, -1)), own.mask[:, 1:]))
            summaries.append(functional.normalize(tokens[:, 0]))
        agreement = summaries[0] * summaries[1] * summaries[0].shape[1]
        return sides[0], sides[1], self.head(agreement)[:, 0]


class RegionWeights(nn.Module):
    """Scales each region by 0 to 2, so that bars and flat sky can count for less."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.hidden, self.last = (
            nn.Linear(dimensions, dimensions),
            silenced(nn.Linear(dimensions, 1)),
        )

    def forward(self, regions: Tensor) -> Tensor:
        logits: Tensor = self.last(self.hidden(regions * regions.shape[-1] ** 0.5).tanh())
        return regions * 2 * logits.sigmoid()


class RegionNetwork(nn.Module):
    """Untrained, it is close to plain Chamfer similarity, so training starts from there."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        size = recipe.dimensions
        self.transformer = Transformer(size, recipe.positions) if recipe.transformer else None
        self.weigh = RegionWeights(size) if recipe.region_weights else nn.Identity()
        self.cann = Cann(recipe.cann)

    def encode(self, videos: Videos) -> Videos:
        """The part of the work that doesn't depend on the other video."""
        return videos if self.transformer is None else self.transformer.encode(videos)

    def compare(self, anchors: Videos, others: Videos) -> Comparison:
        """Pair by pair, for videos that `encode` has seen."""
        overall = None
        if self.transformer is not None:
            anchors, others, overall = self.transformer.exchange(anchors, others)
        first, second = (
            self.weigh(functional.normalize(side.features, dim=3)) for side in (anchors, others)
        )
        matrix, rows, columns = self.cann(frame_matrix(first, second), anchors.mask, others.mask)
        return Comparison(matrix, rows, columns, overall)

    def forward(self, anchors: Videos, others: Videos) -> Comparison:
        return self.compare(self.encode(anchors), self.encode(others))
