"""The descriptor's settings."""

from dataclasses import dataclass

from seenit.training import recipes
from seenit.training.recipes import setting


@dataclass(frozen=True)
class Recipe(recipes.Recipe):
    trunk: str = setting("mobilenetv4_conv_small.e2400_r224_in1k", "a convolutional timm model")
    pretrained: bool = setting(True, "start from the trunk's published weights")
    steps: int = setting(3000, "batches to learn from", least=1)
    batch: int = setting(64, "pictures a step", least=4)
    copies: int = setting(2, "edited copies of each picture in a step", least=1, most=16)
    effects: float = setting(0.3, "the share of copies that also get an app's effect", most=1)
    moments: bool = setting(True, "teach unlike frames of one video apart")
    learning_rate: float = setting(2e-4, "Muon's peak rate")
    averaging: float = setting(0.99, "how slowly the saved weights follow; 0 for none", most=0.9999)
    quantise: bool = setting(False, "write the convolutions in 8 bits: faster, and less accurate")
    size: int = setting(160, "the side of the network's input, in pixels", least=32, most=1024)

    def size_at(self, step: int) -> int:
        """Small pictures teach most of it at two thirds of the cost; the end adapts to size."""
        return self.size if step >= self.steps * 0.85 else round(self.size * 0.8)

    def rate_at(self, step: int) -> float:
        done = step / self.steps
        return self.learning_rate * min((done + 1e-3) / 0.04, 1, (1 - done) / 0.6)
