"""The place classifier's settings. The counts of images are the paper's."""

from dataclasses import dataclass

from seenit.training import recipes
from seenit.training.recipes import setting


@dataclass(frozen=True)
class Recipe(recipes.Recipe):
    backbone: str = setting("resnet50.a1_in1k", "the model to fine-tune, by name or folder")
    size: int = setting(224, "the side of the network's input, in pixels", least=16, most=1024)
    merge: bool = setting(True, "join related categories, such as forest/broadleaf and forest_path")
    photos: int = setting(630, "the most to use of each category; 79% are trained on", least=3)
    generated: int = setting(70, "the most cartoons and renders of each; 57% are trained on")
    epochs: int = setting(8, "passes over the images", least=1)
    batch: int = setting(64, "images a step", least=2)
    learning_rate: float = setting(3e-4, "AdamW's peak rate; the new last layer's is ten times it")
