"""How long does loading v1.1 tweets take, beside DuckDB's own `read_json`, and how does it grow?

Run as `python benchmarks/loading.py DIRECTORY [TWEETS]`. The first run writes the tweets there,
about 2 GB a million. Each load runs in a process of its own, so that its peak memory is known.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import duckdb

import hashtagdb

# Half of the tweets are retweets, which enclose an earlier original, and a tenth are replies.
# A third have an emoji.
TWEETS = """
create macro pick(n, salt, choices) as (hash(n, salt) % choices)::bigint;
create macro skewed(n, salt, choices) as (choices * (pick(n, salt, 1000000) / 1e6) ** 3)::bigint;
create macro tweet_id(n) as 1500000000000000000 + n * 4194304;
create macro author_id(n) as 1000000000 + skewed(n, 'author', getvariable('tweets') // 5);
create macro tags_of(n) as [
    'Tag' || skewed(n, i, 50000) for i in range(pick(n, 'tags', 4))
];
create macro words(n) as 'The morning boat leaves from the north pier again ' || md5(n::varchar)
    || if(pick(n, 'emoji', 3) = 0, ' déjà 🚢', '')
    || coalesce(' #' || nullif(array_to_string(tags_of(n), ' #'), ''), '') || ' https://t.co/' || n;
create macro tweet(n, body, tags, answered) as {
    created_at: make_timestamp(1646730000000000 + n * 250000)
        .strftime('%a %b %d %H:%M:%S +0000 %Y'),
    id: tweet_id(n), id_str: tweet_id(n)::varchar, text: body, truncated: false,
    source: '<a href="https://example.org/download" rel="nofollow">Example for phones</a>',
    in_reply_to_status_id: tweet_id(answered),
    in_reply_to_user_id: if(answered is null, null, author_id(answered)),
    in_reply_to_status_id_str: tweet_id(answered)::varchar,
    in_reply_to_user_id_str: if(answered is null, null, author_id(answered)::varchar),
    user: {
        id: author_id(n), id_str: author_id(n)::varchar, screen_name: 'user' || author_id(n),
        name: 'A Name', location: 'Quayside', description: repeat('Boats, mostly. ', 6),
        url: null, protected: false, verified: false, followers_count: 120, friends_count: 180,
        listed_count: 2, favourites_count: 950, statuses_count: 4100,
        created_at: 'Sat May 01 08:00:00 +0000 2021', default_profile: true,
        profile_image_url_https: 'https://example.org/profile_images/' || author_id(n) || '.jpg'
    },
    geo: null, coordinates: null, place: null, is_quote_status: false, quote_count: 0,
    reply_count: 0, retweet_count: 0, favorite_count: 0, favorited: false, retweeted: false,
    entities: {
        hashtags: [{text: tag, indices: [83, 92]} for tag in tags],
        urls: [], user_mentions: [], symbols: []
    },
    filter_level: 'low', lang: 'en'
};
create macro original(n) as
    tweet(n, words(n), tags_of(n), if(n % 10 = 0, 2 * pick(n, 'answered', n // 2 + 1), null));
create view tweets as
with numbers as (
    select range as n, if(n % 2 = 1, n - 1 - 2 * skewed(n, 'of', n // 2), null) as retweeted
    from range(getvariable('tweets'))
)
select
    unnest(if(retweeted is null, original(n), tweet(
        n, 'RT @user' || author_id(retweeted) || ': ' || words(retweeted), tags_of(retweeted), null
    ))),
    if(retweeted is null, null, original(retweeted)) as retweeted_status
from numbers
"""
TAGS = "struct(hashtags struct(text varchar)[])"
FIELDS = {
    "id_str": "varchar",
    "created_at": "varchar",
    "text": "varchar",
    "lang": "varchar",
    "in_reply_to_status_id_str": "varchar",
    "in_reply_to_user_id_str": "varchar",
    "user": "struct(id_str varchar, screen_name varchar)",
    "entities": TAGS,
    "extended_tweet": f"struct(full_text varchar, entities {TAGS})",
}


def write_tweets(path: Path, tweet_count: int) -> None:
    with duckdb.connect() as connection:
        connection.execute("set variable tweets = $tweets", {"tweets": tweet_count})
        connection.execute(TWEETS)
        connection.execute("copy tweets to $path (format json)", {"path": str(path)})


def read_json(path: Path, database: Path) -> None:
    enclosed = "struct(" + ", ".join(f'"{name}" {kind}' for name, kind in FIELDS.items()) + ")"
    columns = FIELDS | {"retweeted_status": enclosed, "quoted_status": enclosed}
    with duckdb.connect(database) as connection:
        connection.execute("set enable_progress_bar = false")
        connection.execute(
            "create table tweets as from read_json($path, columns = $columns)",
            {"path": str(path), "columns": columns},
        )


def load_tweets(path: Path, database: Path) -> None:
    with hashtagdb.connect(database) as db:
        db.load(path)


def measure_load(loader_name: str, path: Path) -> tuple[float, float]:
    """Seconds, and peak memory in GiB."""
    with tempfile.TemporaryDirectory(dir=path.parent) as directory:
        start = time.perf_counter()
        {"read_json": read_json, "load": load_tweets}[loader_name](
            path, Path(directory, "tweets.duckdb")
        )
        seconds = time.perf_counter() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def main(directory: Path, tweet_count: int) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    seconds = []
    for loader_name, size in (
        ("read_json", tweet_count),
        ("load", tweet_count),
        ("load", 10 * tweet_count),
    ):
        path = directory / f"tweets-{size}.jsonl"
        if not path.exists():
            write_tweets(path, size)
        with ProcessPoolExecutor(1) as pool:
            elapsed_seconds, memory = pool.submit(measure_load, loader_name, path).result()
        seconds.append(elapsed_seconds)
        print(
            f"{loader_name:>9} {size:>12,} tweets {elapsed_seconds:7.1f} s {memory:5.1f} GiB",
            flush=True,
        )
    print(f"load / read_json: {seconds[1] / seconds[0]:.1f} (target 3)")
    print(f"ten times the tweets: {seconds[2] / seconds[1]:.1f} times as long (target 12)")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000)
