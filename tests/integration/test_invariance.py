"""What a ranking must not depend on."""

import os
from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import hashtagdb
from hashtagdb.analysis import batches
from hashtagdb.simulation import cascades
from hashtagdb.simulation.network import Network
from hashtagdb.spread import counting, fitting, join_strategies, staging
from hashtagdb.udfs import arrow
from tests.helpers import START, rank_dataset, run_subprocess

DISCRETE_MODES = ({"model": "ipsi+"}, {"model": "ipsi+s"}, {"model": "ipsi", "paper": True})
MODES = ({}, *DISCRETE_MODES)
EXTRA_STRATEGY_MODES = ({"paper": True}, {"model": "ipsi+", "since": "2024-03-08"})

seeds, modes = st.integers(0, 3), st.integers(0, len(MODES) - 1)
quick = settings(max_examples=5)


@cache
def generate_small_dataset(seed):
    """Whole hours, so that there are ties; and repeated posts."""
    rng = np.random.default_rng(seed)
    network = Network.generate_graph(rng, 500, community_count=5)
    frames = []
    for _ in range(2):
        starts = [
            cascades.sample_adopters(rng, network.activity, rng.uniform(0, 30, 40))
            for _ in range(5)
        ]
        tags = {
            f"t{i}": cascades.simulate_cascade(rng, network, s, i / 50, 0.3)
            for i, s in enumerate(starts)
        }
        frames.append(cascades.build_posts(tags))
    return pl.concat(frames).with_columns(
        pl.col("posted_at").dt.truncate("1h")
    ), network.list_follows()


@cache
def compute_baseline(seed, mode):
    return rank_dataset(*generate_small_dataset(seed), **MODES[mode])


def assert_same(ranking, seed, mode):
    assert len(ranking) == 5
    assert_frame_equal(ranking, compute_baseline(seed, mode), rel_tol=1e-9, abs_tol=0)


@quick
@given(seeds, modes, st.integers(0, 1000))
def test_row_order_and_duplicates(seed, mode, shuffle):
    muddled = (
        pl.concat([frame, frame.sample(fraction=0.3, seed=shuffle)]).sample(
            fraction=1, shuffle=True, seed=shuffle
        )
        for frame in generate_small_dataset(seed)
    )
    assert_same(rank_dataset(*muddled, **MODES[mode]), seed, mode)


@quick
@given(seeds, modes, st.integers(1, 400))
def test_ranking_is_invariant_to_load_split(seed, mode, cut):
    posts, follows = generate_small_dataset(seed)
    with hashtagdb.connect() as db:
        db.load(posts[cut:], follows[:cut])
        db.load(posts[: cut + 20], follows[cut // 2 :])
        assert_same(db.rank(**MODES[mode]), seed, mode)


@quick
@given(seeds, modes, st.sampled_from([-40, -2, 2, 30]), st.sampled_from([7, 99_999]))
def test_ranking_is_invariant_to_outlier_post(seed, mode, years, user):
    posts, follows = generate_small_dataset(seed)
    stray = pl.DataFrame([(user, "t3", START.replace(2024 + years))], posts.schema, orient="row")
    assert_same(rank_dataset(pl.concat([posts, stray]), follows, **MODES[mode]), seed, mode)


@quick
@given(seeds, modes, st.sampled_from(["用户{}", "{}'; --", "0{}", "{}00000000000000000001"]))
def test_ranking_is_invariant_to_id_format(seed, mode, spelling):
    ids = pl.col("^(user_id|follower|followee)$")
    spelt = {user: spelling.format(user * 7919 % 503) for user in range(500)}
    respelt = (
        frame.with_columns(ids.replace_strict(spelt)) for frame in generate_small_dataset(seed)
    )
    assert_same(rank_dataset(*respelt, **MODES[mode]), seed, mode)


@quick
@given(seeds, modes, st.sampled_from([1, 3, 8]))
def test_ranking_is_invariant_to_thread_count(seed, mode, threads):
    with hashtagdb.connect() as db:
        db.sql(f"set threads = {threads}")
        db.load(*generate_small_dataset(seed))
        assert db.rank(**MODES[mode]).equals(compute_baseline(seed, mode))


@quick
@given(seeds, modes, st.sampled_from([1, 3000]), st.sampled_from([1, 1000]))
def test_ranking_is_invariant_to_batching(seed, mode, exposure_count, chunk_element_count):
    expected = compute_baseline(seed, mode)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "MAX_BATCH_EXPOSURE_COUNT", exposure_count)
        patch.setattr(arrow, "CHUNK_ELEMENT_COUNT", chunk_element_count)
        assert rank_dataset(*generate_small_dataset(seed), **MODES[mode]).equals(expected)


@pytest.mark.parametrize("mode", [*DISCRETE_MODES[::2], *EXTRA_STRATEGY_MODES], ids=str)
def test_ranking_is_invariant_to_block_join(mode, monkeypatch):
    expected = rank_dataset(*generate_small_dataset(0), **mode)
    monkeypatch.delattr(join_strategies, "run_hash_join")
    monkeypatch.setattr(counting, "get_block_join_threshold", lambda executor: 1)
    monkeypatch.setattr(join_strategies, "BLOCK_USER_COUNT", 200)
    monkeypatch.setattr(counting, "MAX_PARTITION_EXPOSURE_COUNT", 5000)
    assert rank_dataset(*generate_small_dataset(0), **mode).equals(expected)


@pytest.mark.parametrize("mode", [*DISCRETE_MODES, *EXTRA_STRATEGY_MODES], ids=str)
def test_ranking_is_invariant_to_hub_aggregation(mode, monkeypatch):
    posts, follows = generate_small_dataset(0)
    # Some edges are older than the period, and some begin within it.
    begun = START + pl.duration(days=pl.row_index() % 40 - 20)
    follows = follows.with_columns(since=pl.when(pl.row_index() % 3 == 0).then(begun))
    expected = rank_dataset(posts, follows, **mode)
    monkeypatch.setattr(staging, "MIN_HUB_FOLLOWER_COUNT", 12)
    monkeypatch.setattr(counting, "MAX_PARTITION_EXPOSURE_COUNT", 20_000)
    monkeypatch.setattr(counting, "MIN_AVOIDED_SHARE", 0.01)
    monkeypatch.delattr(join_strategies, "run_hash_join")
    assert rank_dataset(posts, follows, **mode).equals(expected)


@pytest.mark.parametrize(
    ("model", "batch_activity"), [("continuous", "Counting the exposures"), ("ipsi+", "Fitting")]
)
def test_batch_error_stores_no_partial_ranking(monkeypatch, model, batch_activity):
    def fail_midway(activity, done):
        if activity.startswith(batch_activity) and done > 0:
            raise IndexError("the caller's own")

    monkeypatch.setattr(batches, "MAX_BATCH_TAG_COUNT", 1)
    monkeypatch.setattr(fitting, "MAX_BATCH_TAGS", 1)
    with hashtagdb.connect(on_progress=fail_midway) as db:
        db.load(*generate_small_dataset(0))
        with pytest.raises(IndexError, match="own"):
            db.rank(model)
        assert db.sql("from runs").is_empty()


@pytest.mark.parametrize("zone", ["Asia/Kathmandu", "America/New_York"])
def test_ranking_is_invariant_to_system_time_zone(zone, tmp_path):
    posts, follows = generate_small_dataset(0)
    posts.write_csv(tmp_path / "posts.csv", datetime_format="%Y-%m-%d %H:%M:%S")
    follows.write_csv(tmp_path / "follows.csv")
    arguments = "rank --posts posts.csv --follows follows.csv --since 2024-03-03 -o out.parquet"
    run_subprocess(*arguments.split(), cwd=tmp_path, env=os.environ | {"TZ": zone}, check=True)
    expected = rank_dataset(posts, follows, since="2024-03-03")
    assert pl.read_parquet(tmp_path / "out.parquet").equals(expected)


@pytest.mark.parametrize(
    ("options", "max_tags"),
    [({}, fitting.MAX_BATCH_TAGS), ({"paper": True}, batches.MAX_BATCH_TAG_COUNT)],
)
def test_more_tags_than_one_batch_has_slots_for(options, max_tags):
    count = max_tags + 3
    tags = pl.DataFrame({"tag": [f"t{i}" for i in range(count)]})
    one_tag = cascades.build_posts({"": {0: 0.0, 1: 1.0, 2: 5.0}}).drop("tag")
    follows = pl.DataFrame({"follower": [1, 2, 3], "followee": [0, 0, 1]})
    ranking = rank_dataset(tags.join(one_tag, how="cross"), follows, min_users=1, **options)
    assert len(ranking) == count
    assert ranking.drop("rank", "tag").n_unique() == 1
