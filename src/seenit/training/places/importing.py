"""Published classifiers as place classifiers: Places365's PyTorch files, or any timm model."""

import re
from pathlib import Path
from typing import Any

import timm
import torch
import torchvision
from torch import nn

from seenit.errors import SeenitError
from seenit.training.backbones import Standardise, loading
from seenit.training.places.categories import merged, read_categories
from seenit.training.places.export import export_classifier

ARCHITECTURES = "resnet18", "resnet50", "resnet152", "alexnet", "densenet161"
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
PLACES_SIZE = 224


def _renamed(key: str) -> str:
    """They were saved from DataParallel, when a DenseNet layer's name could hold a dot."""
    return re.sub(r"\b(norm|conv)\.([12])\.", r"\1\2.", key.replace("module.", ""))


def _from_checkpoint(path: Path) -> tuple[nn.Module, int]:
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True, encoding="latin1")
        weights = {_renamed(key): value for key, value in saved.get("state_dict", saved).items()}
        classes = len([*weights.values()][-1])
    except Exception as error:  # A file that isn't a checkpoint fails in many ways.
        raise SeenitError(
            f"{path} is not a PyTorch file of weights alone, like resnet50_places365.pth.tar"
        ) from error
    for name in ARCHITECTURES:
        with torch.device("meta"):
            network = torchvision.models.get_model(name, num_classes=classes)
        if {key for key, _ in network.named_parameters()} == {
            key for key in weights if key.endswith(("weight", "bias"))
        }:
            network = torchvision.models.get_model(name, num_classes=classes)
            network.load_state_dict(weights)
            return nn.Sequential(Standardise(IMAGENET_MEAN, IMAGENET_DEVIATION), network), classes
    raise SeenitError(f"{path} holds none of these networks: {', '.join(ARCHITECTURES)}")


def _from_timm(name: str) -> tuple[nn.Module, int]:
    network: Any = timm.create_model(name, pretrained=True)
    config = network.pretrained_cfg
    return nn.Sequential(Standardise(config["mean"], config["std"]), network), network.num_classes


def import_classifier(
    name: str, out: Path, size: int | None = None, categories: Path | None = None
) -> None:
    """`name` is a file of weights or a timm model. With `categories`, related ones are merged."""
    listed = read_categories(categories) if categories else None
    with loading(name):
        is_file = Path(name).is_file()
        network, classes = _from_checkpoint(Path(name)) if is_file else _from_timm(name)
    if listed is not None and len(listed) != classes:
        raise SeenitError(f"{categories} lists {len(listed)} categories, and {name} has {classes}")
    places = [merged(each, {}) for each in listed or map(str, range(classes))]
    source = Path(name).name if is_file else name
    export_classifier(network, places, size or PLACES_SIZE, out, method="import", backbone=source)
