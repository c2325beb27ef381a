"""InfoNCE to pull copies together, with KoLeo to spread everything else out."""

import torch
from torch import Tensor
from torch.nn import functional

TEMPERATURE = 0.07
SPREAD_WEIGHT = 8


def copy_loss(vectors: Tensor, sources: Tensor) -> Tensor:
    """`vectors` [2n, d] holds n pictures and then their n copies; `sources` [n] their files."""
    rows = torch.arange(len(vectors), device=vectors.device)
    partners = rows.roll(len(sources))
    same_file = sources.repeat(2)[:, None] == sources.repeat(2)
    similarity = vectors @ vectors.T
    strangers = similarity.masked_fill(same_file, -2)
    logits = torch.cat([similarity[rows, partners, None], strangers], 1) / TEMPERATURE
    contrast = functional.cross_entropy(logits, torch.zeros_like(rows))
    nearest = (2 - 2 * strangers.max(1).values).clamp(min=1e-4).sqrt()
    return contrast - SPREAD_WEIGHT * nearest.log().mean()
