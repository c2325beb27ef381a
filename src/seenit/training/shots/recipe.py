"""The shot network's settings."""

from dataclasses import dataclass

from seenit.training import recipes
from seenit.training.recipes import setting


@dataclass(frozen=True)
class Recipe(recipes.Recipe):
    reels: int = setting(1800, "generated sequences of 384 frames", least=2)
    steps: int = setting(6000, "batches to learn from", least=1)
    batch: int = setting(12, "stretches of 192 frames a step", least=1)
    learning_rate: float = setting(4e-3, "AdamW's peak rate")
    width: int = setting(48, "channels of the network", least=4, most=1024)

    def rate_at(self, step: int) -> float:
        done = step / self.steps
        return self.learning_rate * min((done + 1e-3) / 0.05, (1 - done) / 0.95)
