"""A tag's figures, in plain words. The sentences hold no text from the data."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from hashtagdb.analysis.clock import TimeFormatter
from hashtagdb.spread.attribution import NO_SPREAD
from hashtagdb.spread.formatting import (
    NO_GRAPH,
    SPREAD,
    format_count,
    format_delay,
    format_percentage,
    format_rho_range,
    format_share,
    format_step,
    is_continuous,
)

Row = Mapping[str, Any]

# The tag is `unclear`, although shared active times cannot explain its ρ.
_TESTED_REASONS = ("other_model", "borderline_share", "few_reposts")


def build_sentences(tag: Row, settings: Row, timeline: pl.DataFrame) -> list[str]:
    """`tag` has an explanation's summary, `ratio`, `exposure_step` and the row of `reason`."""
    tag = {**tag, "recorded_count": timeline["known"].sum()}
    return [
        _describe_reason(tag, settings),
        *_describe_rate(tag, settings),
        *_describe_dynamics(tag, settings),
        *_describe_contrast(tag, settings),
        *_describe_origins(tag, settings, timeline),
        *_describe_cascade(tag),
    ]


def _describe_reason(tag: Row, settings: Row) -> str:
    if settings["graph"] == NO_GRAPH:
        return "There is no follow graph, so nothing can show whether it was passed on."
    if tag["rank"] is None:
        return (
            f"It has {format_count(tag['users'], 'user')} in the period, and a tag needs"
            f" {settings['min_users']:,} to be ranked."
        )
    match tag["verdict"]:
        case None:
            return "The published method has no test of spread, and can take news for it."
        case "viral" | "broadcast" if tag["is_mostly_recorded"]:
            return _describe_recorded_spread(tag)
        case "viral":
            return (
                "People took it up soon after someone they follow more often than chance explains"
                f" ({_format_significance('q', tag['q_value'])})."
            )
        case "broadcast":
            return (
                "Most of its adopters follow one of a few accounts, and posted soon"
                f" after it ({_format_significance('q', tag['q_value'])}). The largest source"
                " accounts for"
                f" {format_share(tag['top_source_share'])} of them."
            )
        case "community":
            return f"{_describe_links(tag)}. But {_describe_bound(tag)}."
        case "external" if not tag["has_follows"]:
            return (
                f"{_count_recorded(tag)}, and those who had reposted or answered its users before"
                " took it up hardly more often than others."
            )
        case "external":
            return f"Its adopters are not closely connected, and {_describe_bound(tag)}."
    return _describe_doubt(tag)


def _count_recorded(tag: Row) -> str:
    return (
        f"{tag['recorded_count']:,} of its {format_count(tag['adopters'], 'adopter')} took it up by"
        " reposting, quoting or answering a post that had it"
    )


def _describe_recorded_spread(tag: Row) -> str:
    start = f"{_count_recorded(tag)} ({_format_significance('q', tag['q_value'])})."
    largest = f"{format_share(tag['top_source_share'])} of all adopters"
    if tag["verdict"] == "broadcast":
        return f"{start} Most took it from a few accounts, and the largest source has {largest}."
    if not tag["has_chains"] and tag["top_source_share"] > tag["network_share"] / 2:
        return (
            f"{start} One account is credited with {largest}, but has too few followers or reposts"
            " for a broadcast."
        )
    return f"{start} At least half of them took it from minor sources. The largest has {largest}."


def _count_links(tag: Row) -> str:
    return format_count(tag["links"], "follow" if tag["has_follows"] else "inferred follow")


def _describe_links(tag: Row) -> str:
    return (
        f"There are {_count_links(tag)} among its adopters, where chance would give"
        f" about {tag['expected_links']:,.0f}"
    )


def _describe_bound(tag: Row) -> str:
    bound = max(tag["share_high"], 0.01)
    return f"at most {bound:.0%} of the adoptions came through the feed, with 95% confidence"


def _describe_doubt(tag: Row) -> str:
    """The rule for `unclear` in sql/relations/verdicts/evidence.sql that applied."""
    match tag["reason"]:
        case "few_reposts":
            return (
                f"{_count_recorded(tag)}. That is too few to show that over 5% of such adoptions"
                f" are passed on ({_format_significance('q', tag['q_value'])})."
            )
        case "off_graph" if not tag["has_follows"]:
            return f"{_count_recorded(tag)}. Without follows, no other spread can be seen."
        case "no_adoptions":
            return "All of its users had posted it before the period, so there is no order to test."
        case "one_instant":
            return "All of its adoptions have the same time, so there is no order to test."
        case "off_graph":
            return "The graph has the followees of none of its adopters, so no spread can be seen."
        case "coarse_times":
            return (
                f"{_describe_links(tag)}. But in {format_share(tag['tied_share'])} of them both"
                " users have"
                " the same time: the times are too coarse to show who came first."
            )
        case "inferred_graph":
            return (
                "Some adoptions follow the inferred edges, but too few to establish spread. An"
                " inferred graph lacks most follows, so the true network share may be far larger."
            )
        case "weak_test":
            return (
                "The order of adoptions hints at spread"
                f" ({_format_significance('p', tag['p_value'])}), but among"
                f" so many tags that could be chance ({_format_significance('q', tag['q_value'])})."
            )
        case "other_model":
            return (
                f"The timing shows spread ({_format_significance('q', tag['q_value'])}), but at"
                " this step and"
                " lookback the model attributes under 5% of the adoptions to the feed. The default"
                " model needs neither."
            )
        case "poor_fit":
            return (
                f"The timing shows spread ({_format_significance('q', tag['q_value'])}), but the"
                " model cannot"
                " measure how much."
            )
        case "borderline_share":
            return (
                f"The timing shows some spread ({_format_significance('q', tag['q_value'])}), but"
                " it may account"
                " for under 5% of the adoptions."
            )
    return (
        f"The timing does not establish spread"
        f" ({_format_significance('p', tag['p_value'])}), and does not rule it out:"
        f" {tag['known_adopters']:,} of"
        f" its {tag['adopters']:,} adopters have known followees, with"
        f" {_count_links(tag)} among them."
    )


def _format_significance(name: str, value: float) -> str:
    return f"{name} < 0.001" if value < 0.001 else f"{name} = {value:.2g}"


def _describe_rate(tag: Row, settings: Row) -> Iterator[str]:
    if tag["rho"] is None:
        return
    interval = format_rho_range(tag) and f" (95% range {format_rho_range(tag)}%)"
    rate = f"{format_percentage(tag['rho'])}%{interval}"
    if is_continuous(settings) and tag.get("uses_counts"):
        yield (
            f"The spread rate ρ is {rate}: the adoptions that came from other users, per follower"
            " of each post, by the follower counts in the data."
        )
    elif tag["rho"] == 0 and tag["verdict"] != "unclear":
        yield f"The fitted spread rate ρ is {rate}: the follows explain none of the adoptions."
    elif tag["rho"] == 0 or tag["verdict"] in NO_SPREAD or tag.get("reason") in _TESTED_REASONS:
        yield f"The fitted spread rate ρ is {rate}."
    elif tag["verdict"] == "unclear":
        yield f"The fitted spread rate ρ is {rate}, but shared active times can give that too."
    elif is_continuous(settings) and tag["verdict"] == "broadcast" and not tag["recorded_count"]:
        yield f"The spread rate ρ is {rate}, as a mean over all posts. The broadcasters' is higher."
    elif is_continuous(settings):
        yield f"The spread rate ρ is {rate}: the probability that one post wins over one follower."
    else:
        yield (
            f"The spread rate ρ is {rate}: the chance per {format_step(settings)} that a post wins"
            " over"
            " a follower who is reading their feed."
        )


def _describe_dynamics(tag: Row, settings: Row) -> Iterator[str]:
    if tag["verdict"] not in SPREAD or tag["median_delay"] is None:
        return
    delay = format_delay(tag["median_delay"].total_seconds(), settings)
    yield f"Half of the users who took it from a post did so within {delay}."
    if (number := tag["reproduction_number"]) is not None and tag["verdict"] == "viral":
        outlook = "it fades without outside sources"
        if number >= 0.95:
            outlook = (
                "it was still growing by itself"
                if number > 1.05
                else "it needed almost no outside sources"
            )
        yield f"Each adopter brings {number:.2f} more on average, so {outlook}."


def _describe_contrast(tag: Row, settings: Row) -> Iterator[str]:
    if (ratio := tag["ratio"]) is None or settings["paper"]:  # whose cells pool the steps
        return
    if tag.get("uses_counts") or tag.get("is_mostly_recorded"):  # the graph is not what carried it
        return
    length = TimeFormatter.from_settings(settings).format_duration(tag["exposure_step"])
    start = f"Within the same {length}, people with it in their feed took it up"
    # The ratio errs low in a burst, as a post counts against all who stay silent in its step.
    if ratio < 1.2:
        yield f"{start} hardly more often than others, if at all."
    else:
        caution = " Shared interests do that too." if tag["verdict"] not in SPREAD else ""
        yield f"{start} {ratio:,.{int(ratio < 10)}f} times as often as others.{caution}"


def _describe_origins(tag: Row, settings: Row, timeline: pl.DataFrame) -> Iterator[str]:
    total, network, known = timeline.select("adoptions", "network", "known").sum().row(0)
    if not total:
        return
    if tag["network_share"] is not None and tag["verdict"] not in NO_SPREAD:
        yield _describe_share(tag)
    if known and not _leads_with_recorded_count(tag):
        yield f"{_count_recorded(tag)}."
    if chained := round(timeline["followees"].sum() - (network - known)):
        yield f"{chained:,} of the reposts, quotes and replies came from someone the user follows."
    busiest = timeline.top_k(1, by=["adoptions", "t"], reverse=[False, True]).row(0, named=True)
    if busiest["adoptions"] >= max(5, total / 5) and len(timeline) >= 20:
        yield (
            f"It came in a burst: {format_share(busiest['adoptions'] / total)} of the adoptions"
            " fell in"
            " one step, from"
            f" {TimeFormatter.from_settings(settings).format_timestamp(busiest['starts_at'])}."
        )


def _leads_with_recorded_count(tag: Row) -> bool:
    if tag["rank"] is None or tag["verdict"] is None:
        return False
    if tag["verdict"] in SPREAD:
        return bool(tag["is_mostly_recorded"])
    has_no_graph = not tag["has_follows"] and tag["reason"] in ("off_graph", "small_share")
    return tag["reason"] == "few_reposts" or (has_no_graph and tag["verdict"] != "community")


def _describe_share(tag: Row) -> str:
    estimate, low, high = (tag[f"network_share{end}"] for end in ("", "_low", "_high"))
    if low == estimate < high == 1:
        return (
            f"At least {int(100 * low + 1e-9)}% of the adoptions came from other users."
            " The data cannot tell where the rest came from."
        )
    sentence = f"In all, {format_share(estimate)} of the adoptions came from other users"
    if low is None:
        return f"{sentence}."
    sentence += (
        "."
        if format_share(low) == format_share(high)
        else f" (95% range {format_share(low)} to {format_share(high)})."
    )
    if tag["untraceable_share"] > 0.05 and estimate > tag["recorded_count"] / tag["adopters"]:
        sentence += (
            f" {format_share(tag['untraceable_share'])} of the adopters have no known followees and"
            " no"
            " recorded source, so they cannot be traced."
        )
    return sentence


def _describe_cascade(tag: Row) -> Iterator[str]:
    if tag["cascade_users"] is None:
        return
    if tag.get("is_mostly_recorded") and not tag["has_chains"]:
        yield (
            f"Its largest cascade has {tag['cascade_users']:,} users and is at least"
            f" {format_count(tag['cascade_depth'], 'hand-over')} deep. Most reposts name only the"
            " original, and no follow shows where the user saw it, so it may be deeper."
        )
    else:
        yield (
            f"Its largest {'possible ' if tag['verdict'] == 'unclear' else ''}cascade has"
            f" {tag['cascade_users']:,} users and is"
            f" {format_count(tag['cascade_depth'], 'hand-over')}"
            f" deep. Its structural virality is {tag['structural_virality']:.1f}: up to 2 is one"
            " account's audience, and more means longer chains."
        )
