"""The model written out user by user and step by step. Slow on purpose, to check the fast one."""

import itertools
from collections import Counter
from math import floor, inf, log

import numpy as np


def count_trials(posts, edges, model, lookback, paper, since, until):
    """{(t, k): (posted, silent)} for one tag, with steps of a day.

    `posts` holds (user, days, has the tag) and `edges` (follower, followee, days or None).
    """
    posts = [post for post in posts if post[1] < until]
    edges = [edge for edge in edges if edge[0] != edge[1]]
    users = {post[0] for post in posts} | {user for edge in edges for user in edge[:2]}
    times = {user: sorted(at for who, at, has in posts if who == user and has) for user in users}
    memory = inf if model == "ipsi" else lookback

    def exposing(user, today, no_later_than):
        return {
            followee
            for follower, followee, followed in edges
            if follower == user and (followed is None or floor(followed) <= today)
            for at in times[followee]
            if today - memory < floor(at) <= today and at <= no_later_than
        }

    posted, silent = Counter(), Counter()
    for user in users:
        for t, today in enumerate(range(floor(since), floor(until - 1e-9) + 1), start=1):
            if model != "ipsi+s" and any(at < max(today, since) for at in times[user]):
                break
            own = [at for at in times[user] if floor(at) == today and at >= since]
            k = len(exposing(user, today, own[0] if own and not paper else inf))
            (posted if own else silent)[t, k] += 1
    return {cell: (posted[cell], silent[cell]) for cell in posted | silent}


def compute_log_likelihood(cells, delta, rho, epsilon):
    total = 0.0
    for (t, k), (posted, silent) in cells.items():
        chance = (1 - delta) * epsilon[t] + delta * (1 - (1 - rho) ** k)
        total += (posted * log(chance) if posted else 0) + silent * log(1 - chance)
    return total


def step_em(cells, delta, rho, epsilon):
    """Kim and Seo's equations 2 to 6, with one ε for each step t."""
    successes = attempts = 0.0
    outside_posts, outside_reads = Counter(), Counter()
    for (t, k), (posted, silent) in cells.items():
        quiet_outside = (1 - delta) * (1 - epsilon[t])
        x = quiet_outside / (quiet_outside + delta * (1 - rho) ** k)
        outside_reads[t] += silent * x
        attempts += silent * (1 - x) * k
        if not posted:
            continue
        by_followee = [delta * (1 - rho) ** failures * rho for failures in range(k)]
        chance = (1 - delta) * epsilon[t] + sum(by_followee)
        y = (1 - delta) * epsilon[t] / chance
        outside_posts[t] += posted * y
        outside_reads[t] += posted * y
        for failures, share in enumerate(by_followee):
            successes += posted * share / chance
            attempts += posted * share / chance * (failures + 1)
    return successes / attempts, {t: outside_posts[t] / outside_reads[t] for t in epsilon}


def fit_em(cells, delta, hold_rho=None):
    """Plain EM until it stands still. With `hold_rho`, only ε moves."""
    rho, epsilon = hold_rho or 0.05, {t: 0.05 for t, _ in cells}
    for _ in range(50_000):
        before = rho, *epsilon.values()
        rho, epsilon = step_em(cells, delta, rho, epsilon)
        rho = hold_rho or rho
        if max(abs(a - b) for a, b in zip(before, (rho, *epsilon.values()), strict=True)) < 1e-13:
            break
    return rho, epsilon


def pool_steps(cells):
    """The same cells as one step, as the published model sees them."""
    levels = {k for _, k in cells}
    return {
        (1, k): tuple(map(sum, zip(*(n for cell, n in cells.items() if cell[1] == k), strict=True)))
        for k in levels
    }


def compute_transfer_entropy(source, target, slots=100, widths=(1, 10, 20), oversample=1):
    """From one set of ticks to another, by counting the joint states of every sample."""

    def posted(ticks, start, end):
        return any(start <= tick < end for tick in ticks)

    def history(ticks, now):
        ends = now - oversample * np.cumsum((0, *widths))
        return tuple(posted(ticks, start, end) for end, start in itertools.pairwise(ends))

    def entropy(states):
        shares = np.array(list(Counter(states).values())) / len(states)
        return -shares @ np.log2(shares)

    nows = range((slots - 1) * oversample + 1)
    upcoming = [posted(target, now, now + oversample) for now in nows]
    own = [history(target, now) for now in nows]
    both = list(zip(own, (history(source, now) for now in nows), strict=True))
    alone, informed = (
        entropy(list(zip(upcoming, known, strict=True))) - entropy(known) for known in (own, both)
    )
    return alone - informed
