"""What a user should know about a ranking by influence."""

from collections.abc import Iterator

import polars as pl

from hashtagdb.analysis.scope import Scope
from hashtagdb.influence.options import MemeOptions


def build_method_notes(scope: Scope, options: MemeOptions, method: str) -> Iterator[str]:
    if method != options.preferred_method:
        yield (
            "There are no follows, reposts or replies to link users by, so the method te was used."
            " Its scores grow with the number of users and posts, even where nobody has influence."
        )
    if (
        method == "effective-te"
        and scope.session.count_rows("parents", "parent_kind = 'repost'") > scope.contents.posts / 2
    ):
        yield (
            "Most posts are reposts. effective-te measures only timing, so a tag that is one burst"
            " of reposts scores about 0. The method attributed counts the reposts themselves."
        )
    if method.endswith("te") and scope.period.first_at == scope.period.last_at:
        yield "The period is one instant. No post comes after another, so all influence is 0."


def build_tag_notes(options: MemeOptions, method: str, all_tags: int, ranked: int) -> Iterator[str]:
    if small := all_tags - ranked:
        min_posts = options.get_min_posts(method)
        condition = f" with {min_posts} or more posts" if min_posts > 1 else ""
        yield (
            f"{small:,} of {all_tags:,} tags have fewer than {options.min_users} users{condition}"
            f"{' in a trial' if options.sample < 1 else ''}, and are not ranked. Lower min_users"
            f"{' or min_posts' if min_posts > 1 else ''} to include them."
        )


def build_user_notes(
    options: MemeOptions, method: str, size: pl.DataFrame, has_influence: bool
) -> Iterator[str]:
    users, left_out = size.select("users", "left_out").row(0)
    if left_out:
        yield (
            f"Left out {left_out:,} of the tag's {users + left_out:,} users for having fewer than"
            f" {options.get_min_posts(method)} posts with it. The source of a cascade often posts"
            " only once: try min_posts 1, or the method attributed."
        )
    if users + left_out == 0:
        yield "Nobody posted this tag in the period."
    elif method.endswith("te") and users + left_out == 1:
        yield "Only one user posted this tag, so there is nobody to influence."
    elif method == "attributed" and not has_influence:
        yield "No adoption is traced to another user. `explain` says why."
