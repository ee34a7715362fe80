"""The published transfer entropy, against a literal count and against PyInform."""

import numpy as np
import polars as pl
import pytest

from hashtagdb.udfs import entropy
from tests import reference
from tests.helpers import build_posts


def ignore_cancellation():
    pass


def sample_ticks(seed, users, ticks):
    """Users who post from once to most of the time, two of them alike, as sets of ticks."""
    rng = np.random.default_rng(seed)
    sets = [set(rng.integers(ticks, size=int(n)).tolist()) for n in np.geomspace(1, ticks, users)]
    return [*sets, sets[3]]


def convert_to_arrays(sets):
    return np.array([(user, tick) for user, ticks in enumerate(sets) for tick in ticks]).T


@pytest.mark.parametrize(
    "bins",
    [(100, (1, 10, 20), 1), (30, (2, 3), 4), (9, (1,), 1), (400, (1, 1, 2, 2, 3, 5, 8, 9), 1)],
)
def test_kernel_matches_reference_at_any_block_size(bins, monkeypatch):
    for block, size in (("_SOURCE_BLOCK", 5), ("_TARGET_BLOCK", 7), ("_SERIES_BLOCK", 4)):
        monkeypatch.setattr(entropy, block, size)
    sets = sample_ticks(0, 8, bins[0] * bins[2])
    expected = np.array(
        [[reference.compute_transfer_entropy(y, x, *bins) for x in sets] for y in sets]
    )
    sums = entropy.compute_total_entropies(
        *convert_to_arrays(sets), entropy.Bins(*bins), 2, ignore_cancellation
    )
    assert sums == pytest.approx(expected.sum(axis=1), abs=1e-12)
    *_, strongest = entropy.find_strongest_pairs(
        *convert_to_arrays(sets), entropy.Bins(*bins), 6, ignore_cancellation
    )
    assert strongest == pytest.approx(np.sort(expected.ravel())[::-1][:6], abs=1e-12)


@pytest.mark.parametrize("bins", [1, 3])
def test_kernel_matches_pyinform_on_equal_bins(bins):
    pyinform = pytest.importorskip("pyinform", reason="PyInform's wheel is for x86-64 only")
    sets = sample_ticks(1, 12, 100)
    # The silence before the period, and then the slots.
    series = np.array([[slot in ticks for slot in range(-bins, 100)] for ticks in sets], dtype=int)
    # PyInform looks one step back in a source, so a source's history becomes one symbol.
    symbols = sum(np.roll(series, back, axis=1) << back for back in range(bins))
    expected = np.array([[pyinform.transfer_entropy(y, x, bins) for x in series] for y in symbols])
    source, target, bits = entropy.find_strongest_pairs(
        *convert_to_arrays(sets), entropy.Bins(100, (1,) * bins, 1), 1000, ignore_cancellation
    )
    found = np.zeros_like(expected)
    found[source, target] = bits
    assert expected.max() > 0.05
    assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("bins", [{}, {"slots": 50, "widths": (2, 5), "oversample": 2}])
def test_influencers_and_pairs_equal_the_literal_sums_from_raw_rows(db, bins):
    sets = [ticks for ticks in sample_ticks(2, 9, 100) if len(ticks) > 1]
    rows = [(user, "tag", tick + 0.5) for user, ticks in enumerate(sets) for tick in ticks]
    # The period is 100 days, and its last instant belongs to the last slot.
    db.load(build_posts(*rows, (0, "tag", 100), (99, "tag", 0)))
    sets[0] = sets[0] | {99}
    expected = np.array(
        [[reference.compute_transfer_entropy(y, x, **bins) for x in sets] for y in sets]
    )

    users = db.influencers("#Tag", "te", **bins).sort(pl.col("user_id").cast(int))
    assert users["influence"].to_list() == pytest.approx(expected.sum(axis=1), abs=1e-12)
    score = db.memes("te", min_users=1, **bins)["score"].item()
    assert score == pytest.approx(expected.sum() / len(sets))
    named = "".join(f", {name} := ${name}" for name in bins)
    pairs = db.sql(f"from influence_pairs('tag', method := 'te'{named})", bins or None)
    assert len(pairs) == (expected > 1e-12).sum()
    for source, target, bits in pairs.select("source", "target", "bits").rows():
        assert bits == pytest.approx(expected[int(source), int(target)], abs=1e-12)
