"""InfoNCE to pull copies together, with KoLeo to spread everything else out."""

import torch
from torch import Tensor
from torch.nn import functional

TEMPERATURE = 0.07
SPREAD_WEIGHT = 8


def copy_loss(vectors: Tensor, works: Tensor) -> Tensor:
    """`vectors` holds n pictures and then whole rounds of copies of them.

    `works` [n] is equal for pictures that may be copies of each other. Two copies are never
    pulled together, since they may have been cut from different parts.
    """
    count, rounds = len(works), len(vectors) // len(works)
    same_work = works.repeat(rounds)[:, None] == works.repeat(rounds)
    similarity = vectors @ vectors.T
    strangers = similarity.masked_fill(same_work, -2)
    copies = torch.arange(count, len(vectors), device=vectors.device)
    originals = copies % count
    pulled = similarity[copies, originals] / TEMPERATURE
    pushed = (strangers / TEMPERATURE).logsumexp(1)
    contrast = functional.softplus(torch.stack([pushed[copies], pushed[originals]]) - pulled)
    nearest = (2 - 2 * strangers.max(1).values).clamp(min=1e-4).sqrt()
    return contrast.mean() - SPREAD_WEIGHT * nearest.log().mean()
