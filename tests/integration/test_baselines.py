"""The four baselines, on rows worked out by hand."""

import pytest

from tests.helpers import build_follows, build_posts, get_timestamp, run_cli

# a and b start; c follows both, d and e follow a, f follows both, and g and h follow each other.
FOLLOWS = build_follows(
    *[(pair[0], pair[1]) for pair in ("ca", "cb", "da", "ea", "fa", "fb", "gh")]
)
POSTS = build_posts(("a", "x", 0), ("b", "x", 0.5), ("c", "x", 1), ("c", "x", 2), ("d", "x", 3))


def fetch_scores(db, **options):
    return db.baselines(min_users=1, step="1d", **options).row(0, named=True)


def test_cm_halves_the_weight_of_each_later_step(db):
    db.load(POSTS, FOLLOWS)
    betas = [1 * 8 / (6 * 2), 0, 1 * 8 / (5 * 3)]
    weights = [0.5, 0.25, 0.125]
    expected = sum(b * w for b, w in zip(betas, weights, strict=True)) / sum(weights)
    assert fetch_scores(db)["cm"] == pytest.approx(expected)


def test_nv_is_the_harmonic_mean_over_exposed_users(db):
    db.load(POSTS, FOLLOWS)
    with_one, with_two = 1 / 2, 1 - (1 / 2) ** (1 / 2)
    row = fetch_scores(db)
    assert row["nv"] == pytest.approx(4 / (2 / with_one + 2 / with_two))
    assert row["nv_epsilon"] == pytest.approx(2 / 4)
    assert row["count"] == 4


def test_earlier_posts_expose_but_are_not_adoptions(db):
    db.load(POSTS, FOLLOWS)
    row, whole = fetch_scores(db, since=get_timestamp(1)), fetch_scores(db)
    assert (row["count"], row["nv_epsilon"]) == (2, 0)
    assert row["nv"] == pytest.approx(whole["nv"])


@pytest.mark.parametrize(
    ("users_by_day", "expected"),
    [([4], 0), ([5], 16), ([2, 10, 11], 32), ([4, 0, 6], 25), ([4, 8, 6], 4)],
)
def test_mastodon_score_is_largest_daily_increase(db, users_by_day, expected):
    rows = [(user, "x", on) for on, users in enumerate(users_by_day) for user in range(users)]
    db.load(build_posts(*rows, (0, "x", 0.5)))
    row = fetch_scores(db)
    assert row["mastodon"] == expected
    assert row["nv"] is None  # there is no graph


@pytest.mark.parametrize(("original_count", "expected"), [(0, 0), (4, 0), (6, 25)])
def test_mastodon_score_excludes_reposts(db, original_count, expected):
    reposts = build_posts(*((f"reposter{index}", "x", index % 2) for index in range(40)))
    db.load(reposts.with_columns(is_repost=True))
    if original_count:
        db.load(build_posts(*((index, "x", 1) for index in range(original_count))))
    assert fetch_scores(db)["mastodon"] == expected


def test_python_sql_and_the_command_agree(demo_database, demo_path, tmp_path):
    rows = demo_database.baselines(step="1d")
    assert rows["tag"][0] == "breaking_news"
    assert demo_database.sql("from baselines(step := '1d')").equals(rows)
    assert demo_database.baselines(step="1d", tags="#Spread_Fast").equals(
        rows.filter(tag="spread_fast")
    )
    demo_database.close()
    printed = run_cli("baselines", demo_path, "--step", "1d", "--format", "csv").stdout
    assert printed == rows.write_csv()
