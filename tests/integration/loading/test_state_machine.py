"""After any sequence of operations, the database equals a fresh load of the surviving sources."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import get_timestamp
from tests.integration.loading.helpers import (
    build_account_deletion,
    fetch_stored_rows,
    format_json_lines,
)


@dataclass(frozen=True)
class Content:
    """A CSV file of numbered posts or edges, whose details depend on `variant`."""

    name: str
    numbers: frozenset
    variant: int

    @property
    def kind(self):
        return self.name.partition("-")[0]

    def get_users(self, number):
        author, followee = number % 4, (number + 1 + number // 4) % 4
        return [f"u{author}"] if self.kind == "posts" else [f"u{author}", f"u{followee}"]

    def format_row(self, number):
        user_ids = ",".join(f"did:plc:{user}" for user in self.get_users(number))
        if self.kind == "follows":
            return f"{user_ids},{get_timestamp(self.variant)}"
        # Posts 4 to 7 repost 3 to 0. Only the authors that can be deleted are named.
        parent = f"p{7 - number},{f'did:plc:u{7 - number}' * (number > 5)}" if number > 3 else ","
        details = f"name{self.variant},#all #t{self.variant},{number + self.variant}"
        return f"p{number},{user_ids},{get_timestamp(number)},{parent},{details}"

    def write_file(self, path):
        rows = [self.format_row(number) for number in sorted(self.numbers)]
        if self.kind == "follows":
            rows.insert(0, "follower,followee,since")
        else:
            rows.insert(0, "id,user_id,time,parent_id,parent_user_id,handle,text,followers_count")
            rows.append(f",did:plc:u{self.variant},never,,,,,")
        path.write_text("\n".join(rows))
        return path


NUMBERS = st.frozensets(st.integers(0, 7), min_size=2, max_size=6)
NAMES = st.sampled_from(["posts-a", "posts-b", "follows-a"])
VARIANTS = st.integers(0, 2)
INDEXES = st.integers(0, 11)
# The strategies for the arguments of each method of `DatabaseMachine` that is an operation.
OPERATIONS = {
    "load_file": {"name": NAMES, "numbers": NUMBERS, "variant": VARIANTS},
    "load_copy_or_extension": {
        "index": INDEXES,
        "name": NAMES,
        "added_numbers": NUMBERS | st.just(frozenset()),
    },
    "replace_source": {"index": INDEXES, "numbers": st.none() | NUMBERS},
    "unload_source": {"index": INDEXES, "uses_path": st.booleans()},
    "delete_record": {"deleted_id": st.sampled_from(["u0", "u1", "p1", "p2", "p5"])},
    "rank_tags": {},
    "reopen_file": {},
    "compact_file": {},
}


class DatabaseMachine(RuleBasedStateMachine):
    """The model is `sources`, the contents of each source by its number, and `deleted_ids`."""

    def __init__(self):
        super().__init__()
        self.temporary_directory = tempfile.TemporaryDirectory()
        self.directory = Path(self.temporary_directory.name)
        self.db = hashtagdb.connect(self.directory / "study.duckdb")
        self.pending_operations = []
        self.sources, self.deleted_ids, self.notice_paths = {}, set(), []

    def load_content(self, content, **options):
        self.db.load(**{content.kind: content.write_file(self.directory / content.name)}, **options)

    def add_source(self, contents):
        self.sources[self.db.sql("select arg_max(number, load_id) from sources").item()] = contents

    def get_versions(self, name):
        return [number for number, contents in self.sources.items() if contents[0].name == name]

    def select_source(self, index):
        return list(self.sources)[index % len(self.sources)]

    def is_extended_by(self, source_number, content):
        live_numbers = {
            number
            for number in self.sources[source_number][-1].numbers
            if self.deleted_ids.isdisjoint(content.get_users(number))
            and (content.kind == "follows" or f"p{number}" not in self.deleted_ids)
        }
        return live_numbers and live_numbers <= content.numbers

    @initialize(numbers=NUMBERS)
    def load_first_files(self, numbers):
        self.load_file("posts-a", numbers, 0)
        self.load_file("follows-a", numbers, 0)

    @rule(data=st.data())
    def run_next_operation(self, data):
        """Run the operations in shuffled rounds, so that a short sequence has every one."""
        if not self.pending_operations:
            self.pending_operations = data.draw(st.permutations(list(OPERATIONS)))
        name = self.pending_operations.pop(0)
        getattr(self, name)(**data.draw(st.fixed_dictionaries(OPERATIONS[name]), label=name))

    def load_file(self, name, numbers, variant):
        content, versions = Content(name, numbers, variant), self.get_versions(name)
        self.load_content(content)
        if all(self.sources[number][-1] != content for number in versions):
            is_extension = versions and self.is_extended_by(versions[-1], content)
            self.add_source([*(self.sources.pop(versions[-1]) if is_extension else []), content])

    def load_copy_or_extension(self, index, name, added_numbers):
        content = self.sources[self.select_source(index)][-1]
        self.load_file(name, content.numbers | added_numbers, content.variant)

    def replace_source(self, index, numbers):
        stored = self.sources[self.select_source(index)][-1]
        content = Content(stored.name, numbers or stored.numbers, stored.variant)
        versions = self.get_versions(content.name)
        replaced = [number for number in versions if self.sources[number][-1] == content]
        if not replaced and len(versions) > 1:
            with pytest.raises(HashtagDBError, match="ambiguous"):
                self.load_content(content, replace=True)
            return
        self.load_content(content, replace=True)
        del self.sources[(replaced or versions)[0]]
        self.add_source([content])

    def unload_source(self, index, uses_path):
        number = self.select_source(index)
        name = self.sources[number][0].name
        self.db.load(unload=self.directory / name if uses_path else number)
        for each in self.get_versions(name) if uses_path else [number]:
            del self.sources[each]
        assert self.db.sql("from latest_spread").is_empty()
        if not self.sources:
            self.load_file("posts-b", frozenset(range(8)), 1)

    def delete_record(self, deleted_id):
        notice = {"delete": {"status": {"id_str": deleted_id}}}
        if deleted_id.startswith("u"):
            notice = build_account_deletion(deleted_id)
        self.notice_paths.append(self.directory / f"{deleted_id}.jsonl")
        self.notice_paths[-1].write_text(format_json_lines(notice))
        self.db.load(self.notice_paths[-1])
        self.deleted_ids.add(deleted_id)

    def rank_tags(self):
        has_graph = self.db.info().select("mentions", "posters_in_graph").min_horizontal().item()
        if has_graph:
            ranking = self.db.rank(model="ipsi", paper=True, min_users=1)
            expected = self.db.sql("select tag, users from tags").rows()
            assert sorted(ranking.select("tag", "users").rows()) == sorted(expected)

    def reopen_file(self):
        self.db.close()
        self.db = hashtagdb.connect(self.directory / "study.duckdb")

    def compact_file(self):
        self.db.compact()

    def teardown(self):
        paths = {"posts": list(self.notice_paths), "follows": []}
        contents = [content for each in self.sources.values() for content in each]
        with self.temporary_directory, self.db, hashtagdb.connect() as fresh_db:
            for index, content in enumerate(contents):
                paths[content.kind].append(content.write_file(self.directory / f"fresh-{index}"))
            if contents:
                fresh_db.load(paths["posts"] or None, paths["follows"] or None)
            assert fetch_stored_rows(self.db) == fetch_stored_rows(fresh_db)
            for query in ("from tags order by all", "from _store.extent"):
                assert self.db.sql(query).equals(fresh_db.sql(query))
            assert sorted(self.db.sql("select raw from rejects")["raw"]) == sorted(
                f",did:plc:u{content.variant},never,,,,,"
                for *_, content in self.sources.values()
                if content.kind == "posts" and f"u{content.variant}" not in self.deleted_ids
            )


def test_database_equals_fresh_load_of_surviving_sources():
    options = settings(
        max_examples=3,
        stateful_step_count=len(OPERATIONS) + 1,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(DatabaseMachine, settings=options)
