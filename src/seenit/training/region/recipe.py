"""The region model's settings. The defaults are the paper's Table 2."""

from dataclasses import dataclass

from seenit.errors import SeenitError
from seenit.training import recipes
from seenit.training.recipes import setting


@dataclass(frozen=True)
class Recipe(recipes.Recipe):
    trunk: str = setting("resnet50.a1_in1k", "a convolutional timm model, by name or folder")
    size: int = setting(224, "the side of a frame, in pixels", least=32, most=1024)
    dimensions: int = setting(512, "of each region, after PCA whitening", least=2)
    interval: float = setting(1.0, "seconds between frames", least=0.1)
    frames: int = setting(300, "the longest sequence", least=10)
    frames_a_file: int = setting(3000, "how much of each video is read", least=1)
    copies: int = setting(4, "edited copies of each file, when there are no --pairs", least=1)
    epochs: int = setting(300, "passes over the anchors", least=1)
    batch: int = setting(32, "triplets a step", least=1)
    learning_rate: float = setting(1e-4, "of Adam")
    anneal: bool = setting(False, "lower the rate to 0 by the end, for short runs")
    cann_rate: float = setting(1.0, "the CANN's share of the learning rate")
    weight_decay: float = setting(1e-4, "of Adam")
    margin: float = setting(1.0, "gamma, of the triplet loss")
    limit_weight: float = setting(0.1, "r, of the loss on values outside [-1, 1]")
    shuffle: float = setting(0.5, "beta, the chance that a video's regions are shuffled", most=1)
    threshold: float = setting(0.5, "theta, the similarity above which a pair is a copy", -1, 1)
    transformer: bool = setting(True, "FT: self- and cross-attention")
    positions: bool = setting(True, "TE: sinusoidal and rotary positions")
    region_weights: bool = setting(True, "a learned weight for each region")
    cann: bool = setting(True, "CANN: the attention block between the convolutions")
    global_loss: bool = setting(True, "GF: weak labels on the global token")
    label_loss: bool = setting(True, "SM: regression to the overlap or the teacher's score")
    triplet_loss: bool = setting(True, "rank the positive above the negative")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dimensions % 2:
            raise SeenitError("dimensions must be even: rotary positions turn them in pairs")
        if self.global_loss and not self.transformer:
            raise SeenitError("the global token is the transformer's: add --no-global-loss")
        if not (self.label_loss or self.triplet_loss):
            raise SeenitError("similarities are learnt from the label loss or the triplet loss")
