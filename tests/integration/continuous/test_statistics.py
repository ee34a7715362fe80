"""The statistics that SQL passes to the fit, against loops over users and ticks."""

from bisect import bisect_right
from collections import Counter
from typing import NamedTuple
from unittest.mock import patch

import pytest

import hashtagdb
from hashtagdb import sql
from hashtagdb.spread import fitting
from tests.integration.continuous.capture import capture_fit, find_row_index, get_user_ids
from tests.integration.continuous.datasets import DATASET_OPTIONS, TAGS, generate_dataset
from tests.integration.continuous.reference import ReferenceTag, RiskTick, count_lag_followees

SAMPLE_MAX_ADOPTERS = 10


class Case(NamedTuple):
    """One tag's captured statistics and its reference. `risk_ticks` are those of the period."""

    statistics: dict
    model: dict
    user_ids: dict[int, str]
    reference: ReferenceTag
    risk_ticks: list[RiskTick]


@pytest.fixture(scope="module", params=[*DATASET_OPTIONS, "user_sample"])
def cases(request):
    name, seed = request.param, 1
    is_sampled = name == "user_sample"
    dataset = generate_dataset(DATASET_OPTIONS["since" if is_sampled else name], seed)
    max_adopters = SAMPLE_MAX_ADOPTERS if is_sampled else fitting.MAX_ADOPTERS
    with hashtagdb.connect() as db, patch.object(fitting, "MAX_ADOPTERS", max_adopters):
        dataset.load_into(db)
        call = capture_fit(db, min_users=2, since=dataset.since, seed=seed)
        user_ids, draws = get_user_ids(db), get_user_draws(db, seed)
    assert len(call.statistics) == len(TAGS)

    references = [build_sampled_reference(dataset, tag, draws, max_adopters) for tag in TAGS]
    assert any(each.risk_users < each.listed_users for each in references) == is_sampled
    return [
        Case(
            call.statistics[find_row_index(call, user_ids, reference)].as_py(),
            call.model[0].as_py(),
            user_ids,
            reference,
            list(reference.iterate_risk_ticks()),
        )
        for reference in references
    ]


def get_user_draws(db, seed):
    with db.connection.cursor() as cursor:
        cursor.execute(f"set variable _hashtagdb_seed = {seed}; set variable _hashtagdb_fold = 0")
        cursor.execute(sql.read("statements/continuous_macros"))
        return dict(cursor.sql("select user_id, draw_user(user_key) from _store.users").fetchall())


def build_sampled_reference(dataset, tag, draws, max_adopters):
    """Halve the sample until it is expected to hold at most `max_adopters` of the tag's users."""
    whole = ReferenceTag(dataset, tag)
    user_count = sum(t[-1] >= 0 for u, t in whole.post_ticks.items() if u in whole.risk_users)
    draw_limit = fitting.ALL_USERS
    while user_count > max_adopters:
        user_count, draw_limit = user_count / 2, draw_limit // 2
    return ReferenceTag(dataset, tag, {user for user, draw in draws.items() if draw < draw_limit})


def get_lag_totals(case, name):
    return {row["lag_bin"]: row[name] for row in case.statistics["lag_exposures"] if row[name]}


def test_model_has_period_and_outages_in_ticks(cases):
    model, reference = cases[0].model, cases[0].reference
    outage = reference.outage
    assert model["tick_count"] == reference.tick_count
    assert model["outage_edges"] == ([outage.start, outage.stop] if outage else [])


def test_lag_bins_double_from_two_minutes_or_one_tick(cases):
    *edges, horizon = cases[0].model["lag_edges"]
    options = cases[0].reference.dataset.options
    first_edge = max(120 // options.tick_length.total_seconds(), 1)
    assert edges == [first_edge * 2**index for index in range(len(edges))]
    assert edges[-1] < horizon <= 0.8 * options.tick_count


def test_exposures_at_adoption_match_reference(cases):
    for case in cases:
        actual = {
            (case.user_ids[row["user_key"]], row["lag_bin"]): row["followees"]
            for row in case.statistics["exposures"]
        }
        assert len(actual) == len(case.statistics["exposures"])
        assert actual == {
            (row.user, lag_bin): count
            for row in case.risk_ticks
            if row.is_adoption
            for lag_bin, count in count_lag_followees(row.ages, case.model["lag_edges"]).items()
        }
    assert any(case.statistics["exposures"] for case in cases)


def test_observed_lag_exposures_match_reference(cases):
    for case in cases:
        edges, outage = case.model["lag_edges"], case.reference.outage
        # In the bins after this one, outages count by their share of the period.
        last_exact_bin = bisect_right(edges, min(4 * len(outage), edges[-1]) - 1)
        expected = Counter()
        for row in case.risk_ticks:
            for age, _ in row.ages:
                lag_bin = bisect_right(edges, age)
                if lag_bin <= last_exact_bin:
                    expected[lag_bin] += row.tick not in outage
                else:
                    expected[lag_bin] += 1 - len(outage) / case.reference.tick_count
        assert get_lag_totals(case, "observed") == pytest.approx(dict(+expected))


def test_lifetime_lag_exposures_match_reference(cases):
    for case in cases:
        edges, reference = case.model["lag_edges"], case.reference
        expected = Counter(
            bisect_right(edges, age)
            for row in reference.iterate_risk_ticks(extra_tick_count=edges[-1])
            for age, _ in row.ages
            if age <= row.tick and (row.tick < reference.tick_count or age < edges[-1])
        )
        assert get_lag_totals(case, "lifetime") == dict(expected)


def test_interest_at_adoption_matches_reference(cases):
    for case in cases:
        actual = {
            case.user_ids[row["user_key"]]: row["interest"]
            for row in case.statistics["adopters"]
            if row["tick"] >= 0 and not row["is_recorded"]
        }
        assert actual == {row.user: row.interest for row in case.risk_ticks if row.is_adoption}


def test_interest_at_risk_matches_reference_in_every_tick(cases):
    for case in cases:
        changes, ticks = case.statistics["interest_changes"], range(case.reference.tick_count)
        expected = [0] * len(ticks)
        for row in case.risk_ticks:
            expected[row.tick] += row.interest
        actual = [sum(row["change"] for row in changes if row["tick"] <= tick) for tick in ticks]
        assert actual == expected


def test_one_way_share_matches_reference(cases):
    for case in cases:
        reference = case.reference
        is_one_way = [
            not reference.is_mutual(follower, followee)
            for follower in reference.risk_users
            for followee in reference.followees[follower]
        ]
        assert case.statistics["one_way_share"] == pytest.approx(sum(is_one_way) / len(is_one_way))


def test_strata_match_reference(cases):
    for case in cases:
        reference = case.reference
        sizes = {row["stratum"]: row["user_count"] for row in case.statistics["strata"]}
        assert sizes == Counter(map(reference.get_stratum, reference.risk_users))
        for row in case.statistics["adopters"]:
            user = case.user_ids[row["user_key"]]
            assert row["population_stratum"] == reference.get_stratum(user)
            assert row["stratum"] == reference.get_stratum(user, excluded_tag=reference.tag)
