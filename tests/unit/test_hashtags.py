"""Finding hashtags in text and in tag columns, and their stored form."""

import polars as pl
import pytest

import hashtagdb
from tests.helpers import START

IN_TEXT = {
    "#Start, the #middle and the #END.": {"start", "middle", "end"},
    "#twice #TWICE": {"twice"},
    "#2024 is no tag but #2024vote and #a_1 are": {"2024vote", "a_1"},
    "mid#word, &#39; and #glued#together": set(),
    "##doubled (#inside) line\n#next": {"doubled", "inside", "next"},
    "https://example.org/page/#part example.org/?q=#part but #real": {"real"},
    "#https://example.org": set(),
    "https://example.org/a。#次": {"次"},
    "#crème #cre\u0300me #Straße #ΟΔΟΣ": {"crème", "straße", "οδος"},
    "今日は ＃東京 と #ラーメン！ 東京#なし": {"東京", "ラーメン"},
    "#ＡＢＣ #𝐁𝐨𝐥𝐝 #ﾗｰﾒﾝ": {"abc", "bold", "ラーメン"},
    "#नमस्ते #ภาษาไทย #مرحبا_بكم #שלום #안녕": {"नमस्ते", "ภาษาไทย", "مرحبا_بكم", "שלום", "안녕"},
    "#نیم\u200cفاصله #col·legi": {"نیم\u200cفاصله", "col·legi"},
    "❤\ufe0f#after #before🎉 #\ufe0f\u20e3keycap": {"after", "before"},
    f"RT @a: #whole {'word ' * 24}#cu…": {"whole"},
    "RT @a: so long #monday…": {"monday"},
}
IN_A_COLUMN = {
    " #MeToo ": {"metoo"},
    "one,two; three": {"one", "two", "three"},
    "#one #two": {"one", "two"},
    "['One', 'two']": {"one", "two"},
    '["one"]': {"one"},
    "[]": set(),
    "covid-19": {"covid-19"},
    "2024": {"2024"},
    "#New York": {"new york"},
    "women's march, paris": {"women's march", "paris"},
    "two words": {"two", "words"},
    """['new york', "women's"]""": {"new york", "women's"},
    "['a' 'b']": {"a", "b"},
    'c("a", "b")': {"a", "b"},
    '["#Caf\\u00e9"]': {"café"},
    "[{'text': 'One', 'indices': [0, 4]}]": {"one"},
    '[{"start": 0, "tag": "One"}]': {"one"},
    **{missing: set() for missing in ("NA", "null", "nan", "None", "character(0)")},
    "#NA": {"na"},
    "#N/A": set(),
    "[red]it's[/red]": {"[red]it's[/red]"},
    "'); drop table runs; --": {"'); drop table runs; --"},
}


def extract_tags(column, cells, **options):
    with hashtagdb.connect() as db:
        table = pl.DataFrame({"user": range(len(cells)), "time": START, column: list(cells)})
        db.load(table, **options)
        found = dict(db.sql("select user_id::int, list(tag) from mentions group by all").rows())
    return {cell: set(found.get(user, ())) for user, cell in enumerate(cells)}


def test_hashtags_in_text():
    assert extract_tags("text", IN_TEXT) == IN_TEXT


def test_load_extracts_tags_from_tag_column():
    assert extract_tags("tag", IN_A_COLUMN) == IN_A_COLUMN


@pytest.mark.parametrize(
    ("column", "options", "cells"),
    [
        (
            "text",
            {"hashtag_style": "weibo"},
            {"看#日出##5G 灯塔#": {"日出", "5g 灯塔"}, "3#码头": set()},
        ),
        (
            "tag",
            {"hashtag_style": "verbatim"},
            {"https://a.example/?q=1,2#top": {"https://a.example/?q=1,2#top"}, "A b": {"a b"}},
        ),
        ("tag", {"tag_separator": "|"}, {"salt, fine | Oil|": {"salt, fine", "oil"}}),
    ],
)
def test_other_kinds_of_tag(column, options, cells):
    assert extract_tags(column, cells, **options) == cells


def test_list_items_are_not_split(db):
    db.load(
        pl.DataFrame({"user": 1, "time": START, "tags": [["new york", "women's", "a,b", None]]})
    )
    assert set(db.sql("select tag from tags")["tag"]) == {"new york", "women's", "a,b"}


def test_text_and_a_list_of_tags_both_count_once(db):
    db.load(pl.DataFrame({"user": 1, "time": START, "text": "#a #b", "hashtags": [["B", "c"]]}))
    assert db.sql("select tag from mentions order by tag")["tag"].to_list() == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("#MeToo", "metoo"),
        (" ＃ＭｅＴｏｏ ", "metoo"),
        ("#𝐁𝐨𝐥𝐝", "bold"),
        ("ﾗｰﾒﾝ", "ラーメン"),
        ("#ΟΔΟΣ", "οδος"),
        ("İzmir", "i\u0307zmir"),
        ("#Never_Seen", "never_seen"),
        (None, None),
    ],
)
def test_hashtag_gives_the_stored_form(db, typed, stored):
    db.load(pl.DataFrame({"user": [1], "time": START, "text": "#metoo #𝐁𝐨𝐥𝐝 #ﾗｰﾒﾝ"}))
    assert db.sql("select hashtag(?)", [typed]).item() == stored
