"""The ViT's settings. The defaults are those of the paper's best run."""

from dataclasses import dataclass

from seenit.errors import SeenitError
from seenit.training import recipes
from seenit.training.recipes import setting

TIER_COUNT = 4


@dataclass(frozen=True)
class Recipe(recipes.Recipe):
    backbone: str = setting(
        "vit_large_patch16_224.augreg_in21k_ft_in1k", "the model to fine-tune, by name or folder"
    )
    size: int = setting(224, "the side of the network's input, in pixels", least=16, most=1024)
    pictures: int = setting(30_000, "how many to train on; each is a class", least=2)
    clustering: bool = setting(True, "take pictures evenly from K-means clusters, not at random")
    cluster_backbone: str = setting("vgg16.tv_in1k", "the model whose embeddings are clustered")
    clusters: int = setting(0, "how many clusters; 0 leaves it to the elbow rule")
    augmentations: int = setting(160, "edits of each picture an epoch, in four tiers", TIER_COUNT)
    epochs: int = setting(7, "passes over the pictures", least=1)
    batch: int = setting(64, "edited pictures a step", least=1)
    learning_rate: float = setting(4e-4, "of SGD")
    momentum: float = setting(0.9, "of SGD", most=1)
    weight_decay: float = setting(1e-6, "of SGD")
    imprint: bool = setting(False, "start each class at its picture's embedding, for short runs")
    centre: bool = setting(True, "subtract the mean embedding")
    normalise: bool = setting(True, "scale to unit length before whitening")
    whiten: bool = setting(True, "reduce by PCA with whitening")
    dimensions: int = setting(512, "what PCA keeps", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.augmentations % TIER_COUNT:
            raise SeenitError(
                f"augmentations must be a multiple of {TIER_COUNT}, one for each tier"
            )
