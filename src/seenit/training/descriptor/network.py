"""The descriptor network: trunk, generalised-mean pooling, projection."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seenit.errors import SeenitError
from seenit.training.backbones import feature_maps

DIMENSIONS = 256
GEM_POWER = 3


class _FullPrecision(nn.Module):
    """On a CPU, bfloat16 gradients of a wide or strided depthwise layer are many times slower."""

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, maps: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            result: Tensor = self.layer(maps.float())
        return result.to(maps.dtype)


class Descriptor(nn.Module):
    def __init__(self, trunk: str, pretrained: bool = True) -> None:
        super().__init__()
        self.trunk = feature_maps(trunk, [-1], pretrained)
        for name, layer in list(self.trunk.named_modules()):
            is_depthwise = isinstance(layer, nn.Conv2d) and layer.groups > 1
            if is_depthwise and (layer.stride[0] > 1 or layer.kernel_size[0] > 3):
                self.trunk.set_submodule(name, _FullPrecision(layer))
        channels = self.trunk.feature_info.channels()[0]
        if channels < DIMENSIONS:
            raise SeenitError(f"{trunk} ends in {channels} channels, and {DIMENSIONS} are needed")
        self.standardise = nn.BatchNorm1d(channels, affine=False)
        self.project = nn.Linear(channels, DIMENSIONS, bias=False)

    def pooled(self, pixels: Tensor) -> Tensor:
        """uint8 [batch, height, width, 3] -> [batch, channels]"""
        # One mean and deviation for all three colours, close to ImageNet's.
        features = self.trunk((pixels.permute(0, 3, 1, 2).float() - 115) / 58)[0].float()
        cubes: Tensor = features.clamp(min=1e-4).pow(GEM_POWER).mean((2, 3))
        return cubes.pow(1 / GEM_POWER)

    def forward(self, pixels: Tensor) -> Tensor:
        """uint8 [batch, height, width, 3] -> unit vectors [batch, DIMENSIONS]"""
        return functional.normalize(self.project(self.standardise(self.pooled(pixels))).float())

    @torch.no_grad()
    def start_whitened(self, pooled: Tensor) -> None:
        """Begin the projection at a soft PCA whitening, which already matches copies well."""
        standard = (pooled - pooled.mean(0)) / (pooled.std(0) + 1e-3)
        variances, axes = torch.linalg.eigh(standard.T @ standard / len(standard))
        scales = variances[-DIMENSIONS:].clamp(min=0.05) ** -0.35
        self.project.weight.copy_((axes[:, -DIMENSIONS:] * scales).T)
