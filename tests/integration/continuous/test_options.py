"""The options that select the continuous model or conflict with it, in each interface."""

import json

import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import run_cli
from tests.integration.continuous.datasets import DATASET_OPTIONS, generate_dataset

DISCRETE_OPTIONS = [{"lookback": 4}, {"delta": 0.7}, {"paper": True}]


@pytest.fixture(scope="module")
def database_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("options") / "dataset.duckdb"
    with hashtagdb.connect(path) as db:
        generate_dataset(DATASET_OPTIONS["dates"], seed=0).load_into(db)
    return path


def rank_in_python(path, options):
    with hashtagdb.connect(path) as db:
        db.rank(**options)


def rank_in_sql(path, options):
    arguments = ", ".join(f"{name} := {value!r}" for name, value in options.items())
    with hashtagdb.connect(path) as db:
        db.sql(f"from spread({arguments})")


def rank_in_cli(path, options):
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]
    result = run_cli("rank", path, *flags)
    if result.returncode:
        raise HashtagDBError(" ".join(result.stderr.split()))


@pytest.fixture(params=[rank_in_python, rank_in_sql, rank_in_cli])
def run_rank(request):
    return request.param


def get_latest_settings(path):
    with hashtagdb.connect(path) as db:
        return json.loads(db.sql("select arg_max(settings, used_at) from runs").item())


@pytest.mark.parametrize("sample_rate", [0, -0.5, 1.01, "nan", "inf", "10%"])
def test_rank_rejects_sample_rate_outside_range(database_path, run_rank, sample_rate):
    with pytest.raises(HashtagDBError, match=r"sample.rate"):
        run_rank(database_path, {"sample_rate": sample_rate})


@pytest.mark.parametrize("options", [{"model": "ipsi"}, {"model": "ipsi+s"}, {"lookback": 2}])
def test_rank_rejects_sample_rate_with_discrete_model(database_path, run_rank, options):
    with pytest.raises(HashtagDBError, match="sample_rate corrects only the model continuous"):
        run_rank(database_path, options | {"sample_rate": 0.5})


@pytest.mark.parametrize("options", DISCRETE_OPTIONS, ids=str)
def test_rank_rejects_discrete_option_with_continuous_model(database_path, run_rank, options):
    with pytest.raises(HashtagDBError, match=f"continuous has no {next(iter(options))}"):
        run_rank(database_path, options | {"model": "continuous"})


@pytest.mark.parametrize(
    ("options", "expected_model"),
    [
        *((options, "ipsi+") for options in DISCRETE_OPTIONS),
        ({}, "continuous"),
        ({"sample_rate": 0.5}, "continuous"),
    ],
    ids=str,
)
def test_options_select_model(database_path, run_rank, options, expected_model):
    run_rank(database_path, options)
    settings = get_latest_settings(database_path)
    assert settings["model"] == expected_model
    assert options.items() <= settings.items()
