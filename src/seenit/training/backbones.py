"""Published image networks, from timm or Hugging Face, behind one interface."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

from seenit.arrays import Pixels
from seenit.errors import SeenitError
from seenit.training.pictures import stacked

PICTURES_A_BATCH = 32
# Hugging Face's name for a kind of model: its class there, and what its constructor is told.
FAMILIES: dict[str, tuple[str, dict[str, bool]]] = {
    "resnet": ("ResNetModel", {}),
    "vit": ("ViTModel", {"add_pooling_layer": False}),
    "dinov2": ("Dinov2Model", {}),
    "clip": ("CLIPVisionModelWithProjection", {}),
    "clip_vision_model": ("CLIPVisionModelWithProjection", {}),
}


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        yield
    except SeenitError:
        raise
    except Exception as error:  # The hub, timm, transformers and safetensors share no base class.
        cause = str(error).strip().split("\n")[0] or type(error).__name__
        raise SeenitError(f"can't load the model {name}: {cause}") from error


class Standardise(nn.Module):
    def __init__(self, mean: Sequence[float], deviation: Sequence[float]) -> None:
        super().__init__()
        self.mean = nn.Buffer(255 * torch.tensor(mean).view(-1, 1, 1))
        self.deviation = nn.Buffer(255 * torch.tensor(deviation).view(-1, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        """uint8 [batch, height, width, 3] -> what a network expects, [batch, 3, height, width]"""
        return (pixels.permute(0, 3, 1, 2).float() - self.mean) / self.deviation


class Backbone(nn.Sequential):
    """uint8 [batch, size, size, 3] -> [batch, width], with no classifier and not normalised."""

    def __init__(self, standardise: Standardise, network: nn.Module, size: int) -> None:
        super().__init__(standardise, network)
        self.size = size
        self.eval()
        self.width = embed(self, [torch.zeros(2, 2, 3, dtype=torch.uint8).numpy()], size).shape[1]


class _Pooled(nn.Module):
    """The one vector a picture that each family of Hugging Face model is known by."""

    def __init__(self, model: nn.Module, family: str) -> None:
        super().__init__()
        self.model, self.family = model, family

    def forward(self, images: Tensor) -> Any:
        if self.family in ("resnet", "dinov2"):
            return self.model(images).pooler_output.flatten(1)
        output = self.model(images, interpolate_pos_encoding=True)
        return output.last_hidden_state[:, 0] if self.family == "vit" else output.image_embeds


@torch.no_grad()
def embed(network: nn.Module, pictures: Sequence[Pixels], size: int) -> Tensor:
    """The network's output for pictures of any shape, on the CPU."""
    device = next(network.buffers()).device
    batches = (
        torch.from_numpy(stacked(pictures[start : start + PICTURES_A_BATCH], size))
        for start in range(0, len(pictures), PICTURES_A_BATCH)
    )
    return torch.cat([network(batch.to(device)).cpu() for batch in batches])


def timm_name(name: str) -> str | None:
    """What timm calls this model, or None if it belongs to transformers."""
    if (folder := Path(name)).is_dir():
        config = json.loads((folder / "config.json").read_bytes())
        return f"local-dir:{folder.resolve()}" if "architecture" in config else None
    if name.startswith("timm/"):
        return f"hf-hub:{name}"
    return None if "/" in name and not name.startswith("hf-hub:") else name


def feature_maps(name: str, stages: Sequence[int], pretrained: bool = True) -> Any:
    """A convolutional timm model that returns the maps of these stages."""
    with loading(name):
        if not (known := timm_name(name)):
            raise SeenitError(f"{name} is not a timm model")
        return timm.create_model(known, pretrained, features_only=True, out_indices=stages)


def _from_timm(name: str, size: int | None) -> Backbone:
    network: Any = timm.create_model(name, pretrained=True, num_classes=0)
    config = network.pretrained_cfg
    if size and hasattr(network, "set_input_size"):
        network.set_input_size(img_size=(size, size))
    standardise = Standardise(config["mean"], config["std"])
    return Backbone(standardise, network, size or config["input_size"][-1])


def _from_transformers(name: str, size: int | None) -> Backbone:
    import transformers

    # It would list every weight of the classifier or the text tower that is left behind.
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    family = config.model_type
    if family not in FAMILIES:
        raise SeenitError(f"{name} is a {family} model: use a ResNet, ViT, DINOv2 or CLIP")
    if family == "clip":
        config.vision_config.projection_dim = config.projection_dim
        config = config.vision_config
    kind, options = FAMILIES[family]
    model, loaded = getattr(transformers, kind).from_pretrained(
        name, config=config, dtype=torch.float32, output_loading_info=True, **options
    )
    if missing := sorted(loaded["missing_keys"]):
        raise SeenitError(f"{name} lacks {len(missing)} of its weights, such as {missing[0]}")
    processor = transformers.AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
    shape = getattr(processor, "crop_size", None) or processor.size
    standardise = Standardise(processor.image_mean, processor.image_std)
    size = size or shape.get("height") or shape.get("shortest_edge")
    return Backbone(standardise, _Pooled(model, family), size)


def load_backbone(name: str, size: int | None = None) -> Backbone:
    """`name` is a timm model, a Hugging Face repository, or a folder in the layout of either."""
    with loading(name):
        if known := timm_name(name):
            return _from_timm(known, size)
        return _from_transformers(name, size)
