import shutil

import hypothesis
import pytest

import hashtagdb
from tests.demo_dataset import generate_demo_dataset

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def db():
    with hashtagdb.connect() as database:
        yield database


@pytest.fixture(scope="session")
def demo_dataset():
    """The demo's follows, and each user's first post of each tag."""
    return generate_demo_dataset(first_posts_only=True)


@pytest.fixture(scope="session")
def loaded_file(tmp_path_factory, demo_dataset):
    path = tmp_path_factory.mktemp("loaded") / "study.duckdb"
    with hashtagdb.connect(path) as database:
        database.load(*demo_dataset)
    return path


@pytest.fixture
def demo_path(loaded_file, tmp_path):
    """A file of its own with the demo's data and no runs."""
    return shutil.copy(loaded_file, tmp_path / "study.duckdb")


@pytest.fixture
def demo_database(demo_path):
    with hashtagdb.connect(demo_path) as database:
        yield database


@pytest.fixture(scope="session")
def ranked_file(tmp_path_factory, loaded_file):
    """The demo's data with one stored run of the default `rank()`. Open it only read-only."""
    path = shutil.copy(loaded_file, tmp_path_factory.mktemp("ranked") / "study.duckdb")
    with hashtagdb.connect(path) as database:
        database.rank()
    return path


@pytest.fixture
def ranked_database_path(ranked_file, tmp_path):
    """A writable copy of `ranked_file`. Calls with default options reuse its stored run."""
    return shutil.copy(ranked_file, tmp_path / "ranked.duckdb")


@pytest.fixture
def ranked_database(ranked_database_path):
    with hashtagdb.connect(ranked_database_path) as database:
        yield database
