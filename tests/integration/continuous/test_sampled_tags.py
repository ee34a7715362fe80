"""The verdicts of tags that are fitted on a sample of the users."""

import pytest

from hashtagdb.spread import fitting


@pytest.mark.parametrize("max_tested_links", [fitting.MAX_TESTED_LINKS, 300])
def test_cascade_is_viral_when_fitted_sample_has_few_links(
    demo_database, monkeypatch, max_tested_links
):
    """With 327 adopters, the fit has 1 user in 8, and so 1 link in 64."""
    monkeypatch.setattr(fitting, "MAX_ADOPTERS", 50)
    monkeypatch.setattr(fitting, "MAX_TESTED_LINKS", max_tested_links)
    ranking = demo_database.rank(seed=1)
    verdicts = dict(ranking.select("tag", "verdict").rows())
    assert verdicts["spread_fast"] == "viral"
    assert ranking.filter(tag="spread_fast")["p_value"].item() < 1e-4
    for tag in ("breaking_news", "good_morning", "match_day", "heavy_posters"):
        assert verdicts[tag] not in ("viral", "broadcast")
    assert demo_database.explain("spread_fast", seed=1).run.reused
