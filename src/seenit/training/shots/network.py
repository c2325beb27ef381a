"""Dilated convolutions over time, from each frame's measures of change to its class."""

from torch import Tensor, nn

from seenit.boundaries.transitions import KINDS

DILATIONS = (1, 2, 4, 8, 16, 1)


class ShotNetwork(nn.Module):
    def __init__(self, mean: Tensor, deviation: Tensor, width: int) -> None:
        super().__init__()
        self.mean, self.deviation = nn.Buffer(mean), nn.Buffer(deviation)
        self.first = nn.Sequential(
            nn.Linear(len(mean), 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.layers = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(width, width, 3, padding=dilation, dilation=dilation, bias=False),
                nn.BatchNorm1d(width),
                nn.ReLU(),
            )
            for dilation in DILATIONS
        )
        self.last = nn.Conv1d(width, 1 + len(KINDS), 1)

    def forward(self, changes: Tensor) -> Tensor:
        """[batch, frames, measures] -> logits [batch, classes, frames]"""
        hidden = self.first((changes - self.mean) / self.deviation).transpose(1, 2).contiguous()
        for layer in self.layers:
            hidden = hidden + layer(hidden)
        logits: Tensor = self.last(hidden)
        return logits


class Chances(nn.Module):
    def __init__(self, network: ShotNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, changes: Tensor) -> Tensor:
        """[frames, measures] -> [frames, classes]"""
        chances: Tensor = self.network(changes[None])[0].T.softmax(1)
        return chances
