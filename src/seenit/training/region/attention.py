"""A Transformer layer whose cost grows in line with the number of frames."""

import torch
from torch import Tensor, nn
from torch.nn import functional

HEADS = 9
WAVELENGTH = 10_000


def _angles(tokens: Tensor) -> Tensor:
    """[length, width / 2] for tokens [..., length, width]"""
    length, width = tokens.shape[-2:]
    rates = WAVELENGTH ** (-torch.arange(0, width, 2, device=tokens.device) / width)
    return torch.arange(length, device=tokens.device)[:, None] * rates


def sinusoids(tokens: Tensor) -> Tensor:
    """[length, width]: sines in the even places and cosines in the odd."""
    angles = _angles(tokens)
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)


def rotated(tokens: Tensor) -> Tensor:
    """Rotary positions: the product of two results depends only on how far apart they are."""
    angles = _angles(tokens)
    sine, cosine = angles.sin(), angles.cos()
    x, y = tokens.chunk(2, -1)
    return torch.cat([x * cosine - y * sine, x * sine + y * cosine], -1)


def linear_attention(
    queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor, rotary: bool
) -> Tensor:
    """All are [batch, heads, length, width]; `mask` [batch, length] marks the real keys."""
    queries = functional.elu(queries) + 1
    keys = (functional.elu(keys) + 1) * mask[:, None, :, None]
    # Rotated products can be negative, so the weights are summed before they are rotated.
    totals = (queries * keys.sum(2, keepdim=True)).sum(3, keepdim=True)
    if rotary:
        queries, keys = rotated(queries), rotated(keys)
    return queries @ (keys.transpose(2, 3) @ values) / (totals + 1e-6)


def silenced(layer: nn.Linear) -> nn.Linear:
    """Starting at zero, a branch changes nothing until it has learnt something."""
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class Layer(nn.Module):
    """Self-attention when `source` is `tokens`, and cross-attention when it is another video."""

    def __init__(self, width: int, rotary: bool) -> None:
        super().__init__()
        self.rotary = rotary
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value = (nn.Linear(width, width, bias=False) for _ in range(3))
        self.merge = silenced(nn.Linear(width, width))
        # One small network for all nine regions, which come in any order.
        region = width // HEADS
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(region),
            nn.Linear(region, 4 * region),
            nn.ReLU(),
            silenced(nn.Linear(4 * region, region)),
        )

    def forward(self, tokens: Tensor, source: Tensor, source_mask: Tensor) -> Tensor:
        """[batch, n, width], [batch, m, width], [batch, m] -> [batch, n, width]"""
        source = self.norm(source)
        queries, keys, values = (
            part.unflatten(2, (HEADS, -1)).transpose(1, 2)
            for part in (self.query(self.norm(tokens)), self.key(source), self.value(source))
        )
        message = linear_attention(queries, keys, values, source_mask, self.rotary)
        # Adam moves every weight alike, so this wide branch would otherwise outrun the narrow one.
        merged: Tensor = self.merge(message.transpose(1, 2).flatten(2))
        tokens = tokens + merged / HEADS
        change: Tensor = self.feed_forward(torch.unflatten(tokens, 2, (HEADS, -1)))
        return tokens + change.flatten(2)
