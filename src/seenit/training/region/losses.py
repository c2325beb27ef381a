"""The four losses. In a batch of pairs, the positives come first and then their negatives."""

from torch import Tensor
from torch.nn import functional

from seenit.training.region.network import Comparison
from seenit.training.region.recipe import Recipe


def global_loss(overall: Tensor) -> Tensor:
    positive, negative = overall.chunk(2)
    return ((positive - 1).abs() + (negative + 1).abs()).mean()


def limit_loss(matrix: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """The sum of what Htanh cuts off a pair's matrix, where no other gradient reaches."""
    excess = (matrix.abs() - 1).relu() * rows[:, :, None] * columns[:, None]
    return excess.sum((1, 2)).mean()


def triplet_loss(similarities: Tensor, margin: float) -> Tensor:
    positive, negative = similarities.chunk(2)
    return (negative - positive + margin).relu().mean()


def label_loss(similarities: Tensor, labels: Tensor) -> Tensor:
    return functional.smooth_l1_loss(similarities, labels)


def losses(compared: Comparison, labels: Tensor, recipe: Recipe) -> dict[str, Tensor]:
    """Those that the recipe asks for, weighted. The total is their sum."""
    similarities = compared.similarity
    terms = {"limit": recipe.limit_weight * limit_loss(*compared[:3])}
    if recipe.triplet_loss:
        terms["triplet"] = triplet_loss(similarities, recipe.margin)
    if recipe.label_loss:
        terms["label"] = label_loss(similarities, labels)
    if recipe.global_loss and compared.overall is not None:
        terms["global"] = global_loss(compared.overall)
    return terms
