"""Fixed transformations of vectors, along their last axis."""

import torch
from sklearn.decomposition import PCA
from torch import Tensor, nn
from torch.nn import functional

SMALLEST_VARIANCE = 1e-6
"""As a share of the largest. Layer norm leaves one axis empty, and whitening would blow it up."""


class UnitLength(nn.Module):
    def forward(self, vectors: Tensor) -> Tensor:
        return functional.normalize(vectors, dim=-1)


class Centre(nn.Module):
    def __init__(self, samples: Tensor) -> None:
        super().__init__()
        self.mean = nn.Buffer(samples.mean(0))

    def forward(self, vectors: Tensor) -> Tensor:
        return vectors - self.mean


class Whiten(nn.Module):
    """PCA to unit variance on each axis."""

    def __init__(self, mean: Tensor, axes: Tensor) -> None:
        super().__init__()
        self.mean, self.axes = nn.Buffer(mean), nn.Buffer(axes)

    @classmethod
    def fitted(cls, samples: Tensor, dimensions: int) -> "Whiten":
        """It keeps fewer dimensions where `samples` [n, width] don't span that many."""
        count = min(dimensions, samples.shape[1], len(samples) - 1)
        pca = PCA(count, random_state=0).fit(samples.numpy())
        variances = pca.explained_variance_
        kept = variances > variances[0] * SMALLEST_VARIANCE
        axes = pca.components_[kept].T / variances[kept] ** 0.5
        return cls(torch.tensor(pca.mean_), torch.tensor(axes).contiguous())

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean) @ self.axes
