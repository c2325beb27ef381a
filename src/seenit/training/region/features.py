"""Nine regions of a frame, each the strongest responses at four depths of a trunk, whitened."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seenit.training.backbones import Standardise, feature_maps

GRID = 3
STAGES = [-4, -3, -2, -1]


def pool_regions(maps: Tensor) -> Tensor:
    """RMAC: [n, channels, side, side] -> [n, 9, channels], in reading order.

    A window is half the map wide, so neighbours overlap by half.
    """
    side = maps.shape[-1]
    stride = (side + 1) // (GRID + 1)
    if not stride:
        return maps.amax((2, 3))[:, None].expand(-1, GRID**2, -1)
    pooled = functional.max_pool2d(maps, side - (GRID - 1) * stride, stride)
    return pooled.flatten(2).transpose(1, 2)


class Regions(nn.Module):
    """uint8 [n, size, size, 3] -> [n, 9, channels], which is 3,840 for ResNet-50."""

    def __init__(self, trunk: str) -> None:
        super().__init__()
        network = feature_maps(trunk, STAGES)
        config = network.pretrained_cfg
        self.standardise, self.trunk = Standardise(config["mean"], config["std"]), network
        self.eval()

    def forward(self, pixels: Tensor) -> Tensor:
        # Each stage is scaled alone, or the one with the largest responses would drown the rest.
        stages = self.trunk(self.standardise(pixels))
        return torch.cat([functional.normalize(pool_regions(maps), dim=2) for maps in stages], 2)
