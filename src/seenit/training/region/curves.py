"""The losses and the validation score as training goes, kept with the checkpoint and drawn."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from seenit.training.runs import replacing

POINTS = 200


@dataclass
class Curves:
    losses: dict[str, list[float]] = field(default_factory=dict)
    """A value a step for each term."""
    validation: list[float] = field(default_factory=list)
    """uAP on held-out triplets after each epoch."""
    chamfer: float | None = None
    """Plain Chamfer's uAP on the same triplets."""

    def state_dict(self) -> dict[str, Any]:
        return vars(self)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def draw(self, path: Path) -> None:
        figure = Figure(figsize=(10, 4), layout="constrained")
        left, right = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
        for name, values in self.losses.items():
            pieces = np.array_split(values, min(POINTS, len(values)))
            left.plot(np.cumsum([*map(len, pieces)]), [*map(np.mean, pieces)], label=name)
        left.set(title="Training losses", xlabel="step")
        left.legend()
        right.set(title="µAP on held-out triplets", xlabel="epoch")
        if self.chamfer is None:
            right.text(0.5, 0.5, "too few files to hold any out", ha="center")
        else:
            right.plot(range(1, len(self.validation) + 1), self.validation, ".-", label="model")
            right.axhline(self.chamfer, color="grey", linestyle="--", label="plain Chamfer")
            right.legend()
        with replacing(path) as draft:
            figure.savefig(draft, format="png")
