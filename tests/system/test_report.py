"""The report, in a real browser, and its charts."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from xml.etree import ElementTree

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import build_follows, build_posts, run_cli

ODD = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "[red]{{7*7}}",
    "שלום😀",
]


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def open_page(browser, path, width=1200):
    """The drawn page, which must ask for nothing and complain of nothing."""
    page, events = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("console", lambda message: message.type == "error" and events.append(message.text))
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", lambda error: events.append(error))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-drawn]")
    assert page.locator(".chart svg").count() == page.locator(".chart").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    yield page
    page.close()
    assert events == [path.as_uri()]


def get_listed_tags(page):
    return page.locator("#ranking tbody tr:visible bdi").all_text_contents()


@pytest.fixture(scope="module")
def demo_report(loaded_file, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    with hashtagdb.connect(loaded_file, read_only=True) as db:
        return path, db.report(path, top=2), db.rank()


def test_report_ranking_supports_sort_and_search(browser, demo_report):
    path, _, ranking = demo_report
    with open_page(browser, path) as page:
        assert "4 of 10 tags spread" in page.inner_text(".finding")
        assert get_listed_tags(page) == ranking["tag"].to_list()
        for is_descending in (True, False):
            page.get_by_role("button", name="Users").click()
            assert (
                get_listed_tags(page)
                == ranking.sort("users", descending=is_descending)["tag"].to_list()
            )
        page.fill("#search", "#SPREAD")
        assert get_listed_tags(page) == ["spread_slowly", "spread_fast"]
        assert page.inner_text("#found") == "2 of 10 tags"
        page.fill("#search", "community")
        assert get_listed_tags(page) == ["knitting_circle"]
        page.fill("#search", "")
        page.get_by_role("button", name="Net").dblclick()
        assert get_listed_tags(page)[-4:] == ranking.sort("network_share")["tag"][-4:].to_list()
        by_delay = ranking.drop_nulls("median_delay").sort("median_delay")["tag"].to_list()
        for expected in (by_delay, by_delay[::-1]):
            page.get_by_role("button", name="Delay").click()
            assert get_listed_tags(page)[:4] == expected  # and empty cells last


def test_charts_render_in_narrow_viewport(browser, demo_report):
    with open_page(browser, demo_report[0], width=380) as page:
        assert page.locator(".chart").count() == 2 + 2 * 5
        assert page.locator(".chart").first.locator(".mark-symbol.role-mark path").count() == 10
        assert "α: 1% of users hold 70%" in page.locator("#tag-1").text_content()


def test_report_draws_delay_curve_within_phone_width(browser, demo_report, ranked_database):
    delays = ranked_database.explain("spread_fast").delays
    with open_page(browser, demo_report[0], width=380) as page:
        chart = page.locator("#tag-2 .chart", has_text="Response delay")
        assert chart.locator(".mark-rect.role-mark path").count() == len(delays)
        subtitle = chart.locator(".role-title-subtitle text")
        assert "median 1.6h" in subtitle.text_content()
        text_box, chart_box = subtitle.bounding_box(), chart.bounding_box()
        assert text_box["x"] + text_box["width"] <= chart_box["x"] + chart_box["width"]


def test_report_omits_delays_for_discrete_model(demo_database):
    report = demo_database.report(tags="spread_fast", model="ipsi+")
    assert {"spread_fast/exposure", "spread_fast/delays"} & {*report.charts} == {
        "spread_fast/exposure"
    }
    assert "<button>Delay</button>" not in report.html


def test_charts_save_as_pictures(demo_report, tmp_path):
    charts = demo_report[1].charts
    for chart in charts.values():
        chart.save(tmp_path / "chart.svg")
        assert chart.title.to_dict()["text"] in (tmp_path / "chart.svg").read_text(encoding="utf-8")
    charts["spread_map"].save(tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_odd_text_stays_text(browser, db, demo_dataset, tmp_path):
    log = demo_dataset[0].filter(pl.col("tag").str.contains("spread|拡散|big"))
    db.load(log.with_columns(handle=pl.lit(ODD[1])), demo_dataset[1])
    for key, tag in zip(
        db.sql("from _store.tags")["tag_key"], [*ODD[:3], ODD[3] + "\x01"], strict=True
    ):
        db.sql("update _store.tags set tag = ? where tag_key = ?", [tag, key])
    report = db.report(tmp_path / "odd.html", title=ODD[0])
    with open_page(browser, tmp_path / "odd.html", width=380) as page:
        assert set(get_listed_tags(page)) == {*ODD[:3], ODD[3] + r"\x01"}
        assert page.title() == ODD[0]
        assert f"@{ODD[1]}" in page.inner_text("#tag-1")
        for point in page.locator(".chart").first.locator(".mark-symbol.role-mark path").all():
            point.dispatch_event("pointermove")
            assert any(tag in page.text_content("#vg-tooltip-element") for tag in ODD)
        assert page.locator("img").count() == 0
    report.charts["spread_map"].save(tmp_path / "map.svg")
    assert ElementTree.parse(tmp_path / "map.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("edges", "options", "finding", "tags"),
    [
        (None, {}, "no follow graph", ["big", "small"]),
        (build_follows((1, 0)), {}, "No tag can be shown to have spread", ["big", "small"]),
        (build_follows((1, 0)), {"paper": True}, "published method", ["big", "small"]),
        (build_follows((1, 0)), {"min_users": 99}, "No tag has enough users", []),
    ],
)
def test_report_handles_sparse_data(browser, db, tmp_path, edges, options, finding, tags):
    sizes = {"small": 12, "big": 30}
    db.load(build_posts(*[(u, tag, u % 9) for tag, n in sizes.items() for u in range(n)]), edges)
    db.report(tmp_path / "thin.html", **options)
    with open_page(browser, tmp_path / "thin.html") as page:
        assert finding in page.inner_text(".finding")
        assert sorted(get_listed_tags(page)) == tags
        assert page.get_by_text("Adoptions over time", exact=True).count() == len(tags)


def test_report_contains_no_paths_or_undisplayed_users(db, demo_dataset, tmp_path):
    def named(*columns):
        return pl.format("account{}x", pl.col(*columns))

    db.load(
        demo_dataset[0].with_columns(user_id=named("user_id")),
        demo_dataset[1].select(follower=named("follower"), followee=named("followee")),
    )
    (tmp_path / "bots.ndjson").write_text('{"user_id": "account9x"}\n')
    where = f"user_id not in (from '{tmp_path}/bots.ndjson') and user_id not like '%/a/%'"
    options = {"where": where, "exclude_users": ["account7x"]}
    html = db.report(tags="spread_fast", **options).html
    explained = db.explain("spread_fast", **options)
    assert set(re.findall(r"account\d+x", html)) == {
        *explained.first_users["user_id"],
        *explained.spreaders["user_id"],
    }
    assert "bots.ndjson" in html
    assert "%/a/%" in html
    assert tmp_path.name not in html


def test_influence_chart_uses_report_model(demo_database):
    demo_database.report(tags="one_big_account", step="1h", lookback=1)
    spreaders = demo_database.explain("one_big_account", step="1h", lookback=1).spreaders
    drawn = demo_database.sql("from latest_influencers order by rank limit 5")
    assert drawn["user_id", "influence"].rows() == spreaders["user_id", "traced"].rows()


def test_report_command_overwrites_only_reports(demo_path, tmp_path):
    (tmp_path / "index.html").write_text("<p>Mine")
    arguments = ["report", demo_path, "--top", "1"]
    assert "not a report" in run_cli(*arguments, "-o", "index.html", cwd=tmp_path).stderr
    assert (tmp_path / "index.html").read_text() == "<p>Mine"
    assert "Wrote report.html" in run_cli(*arguments, cwd=tmp_path).stderr
    with hashtagdb.connect(demo_path) as db:
        db.report(tmp_path / "report.html", title="Second", top=1)
        with pytest.raises(HashtagDBError, match=r"in \.html"):
            db.report(demo_path)
    assert "<h1>Second" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_missing_extra_error_includes_install_command(demo_path, tmp_path):
    script = "import sys; sys.modules['altair'] = None; from hashtagdb.cli.main import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", script, "report", demo_path],
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert result.returncode == 1
    assert 'pip install ".[report]"' in result.stderr
    assert "Traceback" not in result.stderr
