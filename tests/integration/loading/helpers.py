import json
from pathlib import Path

# Invented exports, each in a folder with the rows that it must give.
CASES = Path(__file__).with_name("cases")


def fetch_edges(db):
    return db.sql("select follower, followee from follows order by all").rows()


def fetch_rejects(db):
    return db.sql("select line, reason from rejects order by all").rows()


def fetch_stored_rows(db):
    """All that a database says, apart from its keys and its history."""
    views = (
        "* exclude (post_key) from posts",
        "* exclude (post_key) from mentions",
        "* from users",
    )
    return [db.sql(f"select {view} order by all").rows() for view in (*views, "* from follows")]


def read_case_lines(directory):
    [path] = (CASES / directory).glob("*json*l")
    return path.read_text(encoding="utf-8").splitlines(keepends=True)


def build_jetstream_commit(user, record_key, minute, collection="post", **record):
    commit = {"collection": f"app.bsky.feed.{collection}", "rkey": record_key, "record": record}
    time_us = 1709251200_000000 + minute * 60_000000
    return {"did": f"did:plc:{user}", "time_us": time_us, "kind": "commit", "commit": commit}


def build_account_deletion(user):
    account = {"status": "deleted"}
    return {"did": f"did:plc:{user}", "time_us": 2 * 10**15, "kind": "account", "account": account}


def format_json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)
