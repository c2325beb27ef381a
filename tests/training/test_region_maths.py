from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional

from seenit.training.region import losses
from seenit.training.region.attention import linear_attention, rotated, sinusoids
from seenit.training.region.cann import Cann, SwitchableNorm
from seenit.training.region.features import pool_regions
from seenit.training.region.network import RegionNetwork
from seenit.training.region.recipe import Recipe
from seenit.training.region.sequences import Videos, padded, plain_chamfer, shuffle_regions

SMALL = Recipe(dimensions=4)
quick = settings(derandomize=True, max_examples=12, deadline=None, database=None)
lengths = st.integers(1, 23)


def video(frames, seed=0, dimensions=4):
    regions = np.random.default_rng([frames, seed]).normal(size=(frames, 9, dimensions))
    return (regions / np.linalg.norm(regions, axis=2, keepdims=True)).astype(np.float32)


def stirred(recipe=SMALL):
    """Most branches start at zero, and would pass any test of masking."""
    torch.manual_seed(0)
    network = RegionNetwork(recipe)
    for parameter in network.parameters():
        parameter.data += torch.randn_like(parameter) * (0.3 if parameter.ndim < 4 else 0.02)
    return network


@quick
@given(lengths, lengths, st.booleans())
def test_linear_attention_equals_its_quadratic_form(n, m, rotary):
    torch.manual_seed(0)
    queries, keys, values = (torch.randn(2, 9, length, 6) for length in (n, m, m))
    mask = torch.arange(m) < torch.tensor([[m], [(m + 1) // 2]])
    q, k = functional.elu(queries) + 1, functional.elu(keys) + 1
    plain = q @ k.mT * mask[:, None, None]
    weights = rotated(q) @ rotated(k).mT * mask[:, None, None] if rotary else plain
    expected = weights / plain.sum(3, keepdim=True) @ values
    found = linear_attention(queries, keys, values, mask, rotary)
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-4)


def test_rotary_products_depend_only_on_distance():
    query, key = torch.tensor([[1.0, 2, -1, 3], [2, 0.5, 1, -2]])[:, None].expand(2, 12, 4)
    products = rotated(query) @ rotated(key).T
    torch.testing.assert_close(products[:-3, :-3], products[3:, 3:])
    assert products[0].std() > 0.1


def test_sinusoids_are_the_transformers():
    expected = [np.sin(2), np.cos(2), np.sin(0.02), np.cos(0.02)]
    assert sinusoids(torch.zeros(3, 4))[2].tolist() == pytest.approx(expected, abs=1e-6)


@quick
@given(lengths, lengths, st.booleans())
def test_padding_changes_no_score_and_no_loss(n, m, training):
    network, outcomes = stirred().train(training), []
    tight = [padded([video(length, 1), video(7)], 300) for length in (n, m)]
    loose = [
        Videos(
            functional.pad(side.features, (0, 0, 0, 0, 0, extra), value=3),
            functional.pad(side.mask, (0, extra)),
        )
        for side, extra in zip(tight, (5, 10), strict=True)
    ]
    for pair in tight, loose:
        compared = network(*pair)
        terms = losses.losses(compared, torch.tensor([1.0, -1]), SMALL)
        values = compared.matrix[compared.rows[:, :, None] & compared.columns[:, None]]
        outcomes.append(
            [values, compared.similarity, compared.overall, terms, plain_chamfer(*pair)]
        )
    torch.testing.assert_close(*outcomes, atol=1e-4, rtol=1e-4)


def test_a_score_does_not_depend_on_the_rest_of_the_batch():
    network = stirred().eval()
    alone = network(padded([video(6)], 300), padded([video(9)], 300))
    among = network(padded([video(6), video(20)], 300), padded([video(9), video(31)], 300))
    torch.testing.assert_close(alone.matrix[0], among.matrix[0, :2, :3], atol=1e-4, rtol=1e-4)


def test_chamfer_is_the_mean_of_best_matches_over_regions_and_then_frames():
    first, second = video(5), video(8)
    frames = [[np.mean([max(b @ region) for region in a]) for b in second] for a in first]
    found = plain_chamfer(padded([first], 300), padded([second], 300))
    assert found.item() == pytest.approx(np.max(frames, 1).mean(), abs=1e-6)


def test_sequences_have_from_five_to_the_most_frames():
    assert padded([video(2), video(40), video(7)], 30).mask.sum(1).tolist() == [5, 30, 7]


def test_an_untrained_cann_pools_the_matrix_to_a_quarter():
    blocks, mask = torch.rand(1, 16, 16), torch.ones(1, 64, dtype=torch.bool)
    # In each block of 4 by 4, one column holds the values, and the last row half of them.
    matrix = torch.kron(blocks, torch.outer(torch.tensor([1, 1, 1, 0.5]), torch.eye(4)[2]))
    found, rows, _ = Cann(attention=True)(matrix, mask, mask)
    torch.testing.assert_close(found, 2 * blocks * 3.5 / 4 - 1)
    assert rows.shape == (1, 16)


@pytest.mark.parametrize(("kind", "axes"), [(0, (2, 3)), (1, (1, 2, 3)), (2, (0, 2, 3))])
def test_switchable_norm_can_become_each_of_its_three(kind, axes):
    norm, maps = SwitchableNorm(4), torch.randn(3, 4, 5, 6) * 2 + 1
    norm.scale.data += 1
    norm.mixes.data[:, kind] = 50
    variance, mean = torch.var_mean(maps, axes, correction=0, keepdim=True)
    expected = (maps - mean) / (variance + 1e-5).sqrt()
    torch.testing.assert_close(norm(maps, torch.ones(3, 1, 5, 6)), expected)


@pytest.mark.parametrize("side", [1, 2, 3, 6, 7, 14, 56])
def test_nine_regions_cover_the_map(side):
    maps = torch.eye(side * side).view(1, -1, side, side)
    regions = pool_regions(maps)[0]
    assert len(regions) == 9
    assert regions.amax(0).all()
    assert side < 3 or (regions[0, 0], regions[0, -1], regions[8, -1]) == (1, 0, 1)


@pytest.mark.parametrize("chance", [0, 0.5, 1])
def test_regions_are_shuffled_with_probability_beta(chance):
    videos = padded([video(5)] * 200, 300)
    shuffled = shuffle_regions(videos, chance, torch.Generator().manual_seed(0)).features
    changed = (shuffled != videos.features).flatten(1).any(1).float().mean()
    assert changed == pytest.approx(chance, abs=0.1 if 0 < chance < 1 else 0)
    assert shuffled.sort(2).values.equal(videos.features.sort(2).values)


@pytest.mark.parametrize(
    ("loss", "values", "expected", "pushes"),
    [
        (losses.global_loss, [0.25, -0.5], 0.75 + 0.5, [1, -1]),
        (lambda values: losses.triplet_loss(values, 1), [0.5, 0.25], 0.75, [1, -1]),
        (lambda values: losses.triplet_loss(values, 1), [0.75, -0.5], 0, [0, 0]),
        (
            lambda values: losses.label_loss(values, torch.tensor([1.0, -1])),
            [0.5, 1.0],
            (0.5 * 0.5**2 + (2 - 0.5)) / 2,
            [1, -1],
        ),
        (
            lambda values: losses.limit_loss(
                values.view(1, 1, 4), torch.tensor([[True]]), torch.tensor([[1, 1, 1, 0]]).bool()
            ),
            [1.5, 0.9, -1.25, 7],
            0.5 + 0.25,
            [-1, 0, 1, 0],
        ),
    ],
)
def test_each_loss_matches_a_worked_example_and_pushes_the_right_way(
    loss, values, expected, pushes
):
    values = torch.tensor(values, requires_grad=True)
    (found := loss(values)).backward()
    assert found.item() == pytest.approx(expected)
    assert (-values.grad.sign()).tolist() == pushes


@pytest.mark.parametrize("part", ["transformer", "positions", "region_weights", "cann"])
def test_each_ablation_removes_weights_and_leaves_none_idle(part):
    recipe = replace(SMALL, **{part: False, "global_loss": part != "transformer"})
    network = stirred(recipe)
    compared = network(padded([video(9), video(12)], 300), padded([video(8), video(5)], 300))
    sum(losses.losses(compared, torch.tensor([1.0, -1]), recipe).values()).backward()
    assert set(network.state_dict()) < set(RegionNetwork(SMALL).state_dict())
    assert all(parameter.grad is not None for parameter in network.parameters())


@pytest.mark.parametrize("name", ["global", "label", "triplet"])
def test_each_loss_can_be_left_out(name):
    compared = stirred()(*[padded([video(5), video(6)], 300)] * 2)
    terms = losses.losses(compared, torch.zeros(2), replace(SMALL, **{f"{name}_loss": False}))
    assert set(terms) == {"global", "label", "triplet", "limit"} - {name}
