"""The CANN: convolutions that read a frame-to-frame matrix and shrink it to a quarter a side.

Maps are [batch, channels, rows, columns]. `cells` is [batch, 1, rows, columns], 0 on the padding.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

CHANNELS = 32, 64, 128
GROUPS = 8
SQUEEZE = 8
MOMENTUM = 0.1


def _mean(maps: Tensor, cells: Tensor, axes: tuple[int, ...]) -> Tensor:
    return (maps * cells).sum(axes, keepdim=True) / cells.sum(axes, keepdim=True).clamp(min=1)


def _halved(maps: Tensor, cells: Tensor) -> tuple[Tensor, Tensor]:
    """Pools as Chamfer similarity does: the greater of two columns, then the mean of two rows.

    An odd last row or column is kept. No value is negative here, so the added zeros never win.
    """
    maps, cells = (
        functional.avg_pool2d(functional.max_pool2d(padded, (1, 2)), (2, 1))
        for padded in (functional.pad(part, (0, 1, 0, 1)) for part in (maps, cells))
    )
    return maps / cells.clamp(min=0.5), cells.ceil()


class CoordinateAttention(nn.Module):
    """Gates each channel once by row and once by column, from the means along them."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = channels // SQUEEZE
        self.squeeze = nn.Sequential(nn.Conv2d(channels, narrow, 1), nn.Hardswish())
        self.rows, self.columns = nn.Conv2d(narrow, channels, 1), nn.Conv2d(narrow, channels, 1)

    def forward(self, maps: Tensor, cells: Tensor) -> Tensor:
        by_row: Tensor = self.rows(self.squeeze(_mean(maps, cells, (3,))))
        by_column: Tensor = self.columns(self.squeeze(_mean(maps, cells, (2,))))
        return maps * by_row.sigmoid() * by_column.sigmoid()


class SwitchableNorm(nn.Module):
    """Normalises by a learned mix of instance, layer and batch statistics."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        shape = 1, channels, 1, 1
        self.scale, self.shift = nn.Parameter(torch.zeros(shape)), nn.Parameter(torch.zeros(shape))
        self.mixes = nn.Parameter(torch.zeros(2, 3))
        self.running_mean = nn.Buffer(torch.zeros(shape))
        self.running_variance = nn.Buffer(torch.ones(shape))

    def forward(self, maps: Tensor, cells: Tensor) -> Tensor:
        mean = _mean(maps, cells, (2, 3))
        variance = _mean((maps - mean) ** 2, cells, (2, 3))
        layer_mean = mean.mean(1, keepdim=True)
        layer_variance = (variance + (mean - layer_mean) ** 2).mean(1, keepdim=True)
        batch_mean: Tensor = self.running_mean
        batch_variance: Tensor = self.running_variance
        if self.training:
            batch_mean = _mean(maps, cells, (0, 2, 3))
            batch_variance = _mean((maps - batch_mean) ** 2, cells, (0, 2, 3))
            self.running_mean.lerp_(batch_mean.detach(), MOMENTUM)
            self.running_variance.lerp_(batch_variance.detach(), MOMENTUM)
        a, b = self.mixes.softmax(1)
        mean = a[0] * mean + a[1] * layer_mean + a[2] * batch_mean
        variance = b[0] * variance + b[1] * layer_variance + b[2] * batch_variance
        standard: Tensor = (maps - mean) * (variance + 1e-5).rsqrt()
        return standard * self.scale + self.shift


class AttentionBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.grouped = nn.Conv2d(channels, channels, 3, padding=1, groups=GROUPS)
        self.attend, self.norm = CoordinateAttention(channels), SwitchableNorm(channels)

    def forward(self, maps: Tensor, cells: Tensor) -> Tensor:
        change: Tensor = self.norm(self.attend(self.grouped(maps), cells), cells)
        return maps + change


class Cann(nn.Module):
    """Without `attention` it is the four plain convolutions of the paper's backbone."""

    def __init__(self, attention: bool) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            _passing_one_channel(inputs, outputs)
            for inputs, outputs in zip((1, *CHANNELS), CHANNELS, strict=False)
        )
        self.block = AttentionBlock(CHANNELS[-1]) if attention else None
        self.last = nn.Conv2d(CHANNELS[-1], 1, 1)
        self.start_between(0, 1)

    def start_between(self, low: float, high: float) -> None:
        """Have the untrained network pool the matrix and stretch [low, high] to [-1, 1]."""
        assert self.last.bias is not None
        nn.init.dirac_(self.last.weight).data.mul_(2 / (high - low))
        nn.init.constant_(self.last.bias, (high + low) / (low - high))

    def forward(
        self, matrix: Tensor, rows: Tensor, columns: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """[batch, n, m] with its masks -> [batch, n / 4, m / 4] with its masks, before Htanh."""
        cells = (rows[:, None, :, None] & columns[:, None, None]).float()
        maps = matrix[:, None] * cells
        for depth, convolution in enumerate(self.convolutions):
            if depth:
                maps, cells = _halved(maps, cells)
            maps = convolution(maps).relu() * cells
        if self.block is not None:
            maps = self.block(maps, cells)
        return self.last(maps)[:, 0], cells[:, 0, :, 0] > 0, cells[:, 0, 0] > 0


def _passing_one_channel(inputs: int, outputs: int) -> nn.Conv2d:
    convolution = nn.Conv2d(inputs, outputs, 3, padding=1)
    assert convolution.bias is not None
    nn.init.dirac_(convolution.weight[:1])
    nn.init.zeros_(convolution.bias)
    return convolution
