"""Effective transfer entropy from each of a tag's users to those who are linked to them.

It asks how many bits a user's posts give about when their followers start posting, beyond what they
would give if the followers' times were shuffled among the tag's. The shuffle is in closed form, and
`negative_controls` corrects it for shared schedules. docs/influence.md gives the reasoning.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, gammaln, xlog1py, xlogy

from hashtagdb.udfs.arrays import (
    Bools,
    Floats,
    Ints,
    concatenate_ranges,
    divide_or_zero,
    iterate_run_slices,
    mark_run_starts,
    sum_by_group,
)
from hashtagdb.udfs.negative_controls import (
    ControlOnsets,
    ControlWindows,
    Links,
    adjust_probabilities,
)

_MINUTE = 60_000_000
_HOUR, _DAY = 60 * _MINUTE, 1440 * _MINUTE
_WINDOWS = np.array(
    [_MINUTE, 5 * _MINUTE, 15 * _MINUTE, _HOUR, 3 * _HOUR, 8 * _HOUR]
    + [days * _DAY for days in (1, 3, 7, 31)]
)

_MIN_WINDOW_Z = 3  # if no window reaches this z score, choosing the best would fit noise
_CHUNK_LAG_COUNT = 2_000_000
_RHYTHMS = (_DAY, 7 * _DAY)
_MAX_RHYTHM_PAIRS = 20_000  # of post and mutual follower; with more, the control windows suffice
_MIN_UNBIASED_COUNT = 30  # with this many expected responses, the bias is negligible
_TERMS = np.arange(75)


@dataclass(frozen=True)
class Timescale:
    """The period's length, the timestamps' spacing and any requested window, in microseconds."""

    period: int
    spacing: int
    window: int | None

    @property
    def windows(self) -> Ints:
        """The candidate windows: up to period / 8, or to the first that spans `spacing`."""
        if self.window is not None:
            return np.array([self.window])
        longest = max(
            np.searchsorted(_WINDOWS, self.period / 8, "right") - 1,
            np.searchsorted(_WINDOWS, self.spacing),
        )
        return _WINDOWS[: longest + 1]

    @property
    def session_gap(self) -> float:
        """The longest gap between two posts of one user in the same activity session."""
        return min(self.period / 2000, 15 * _MINUTE)


@dataclass(frozen=True)
class Responses:
    """Counts in one window, with one element per link or per source."""

    observed: Floats  # the targets' onsets that came within the window after a post of the source
    trials: Floats  # all of the targets' onsets
    clustered_trials: Floats  # each weighted by the target's onsets in the same window
    probability: Floats  # the probability that an onset is in those windows without any influence
    window: int  # in microseconds
    dispersion: float = 0  # the squared coefficient of variation of the true odds


def count_responses(
    user: Ints,
    time: Ints,
    source: Ints,
    target: Ints,
    timescale: Timescale,
    is_per_link: bool,
    stop_if_cancelled: Callable[[], None],
) -> Responses:
    """Count in every window, and keep the one in which the tag's links respond most clearly.

    Any post opens a window, but a response must be an onset: a session's first post.
    """
    posts, windows = _Posts.from_times(user, time, timescale.session_gap), timescale.windows
    user_count, probability = len(posts.onsets), posts.compute_null_probabilities(windows)
    links = Links.build(source, target, user_count)
    within, leads = posts.match_onsets(links, windows, stop_if_cancelled)
    trials = posts.onsets[links.target]
    source_trials = sum_by_group(links.source, trials, user_count)

    variance = (probability * (1 - probability)) @ source_trials
    z = (within.sum(axis=0) - probability @ source_trials) / np.sqrt(np.maximum(variance, 1))
    distance = np.where(variance > 0, np.abs(np.log(windows / posts.get_default_window())), np.inf)
    best = int(np.argmax(z) if z.max() >= _MIN_WINDOW_Z else np.argmin(distance))

    control_windows, controls = posts.get_control_windows(windows[best]), leads.select_onsets(best)
    rhythm_ratio = (
        posts.estimate_rhythm_ratio(links, windows[best]) if z[best] >= _MIN_WINDOW_Z else 1
    )
    link_probability, dispersion = adjust_probabilities(
        links, control_windows, controls, trials - within[:, best], probability[best], rhythm_ratio
    )
    # `links` is sorted, and a result by link is in the order of the arguments.
    group = np.lexsort((target, source)) if is_per_link else links.source
    clustered = posts.count_clustered_onsets(windows[best])[links.target]
    observed, trial_counts, clustered_counts, expected = (
        sum_by_group(group, values, len(source) if is_per_link else user_count)
        for values in (within[:, best], trials, clustered, trials * link_probability)
    )
    probabilities = divide_or_zero(expected, trial_counts)
    return Responses(
        observed, trial_counts, clustered_counts, probabilities, int(windows[best]), dispersion
    )


def _compute_variance(trials: Floats, probability: Floats, dispersion: float) -> Floats:
    """The variance of a binomial count whose odds have this squared coefficient of variation."""
    binomial = trials * probability * (1 - probability)
    return binomial + dispersion * binomial**2


def compute_effective_bits(responses: Responses) -> Floats:
    """The information in the responses, less its mean when they are binomial at `probability`.

    It is divided by the factor by which `dispersion` inflates the variance of the count.
    """
    observed, trials, probability = responses.observed, responses.trials, responses.probability
    # The bias is odd about a probability of 0.5, so it is enough to sum from the rarer end.
    side, rarer = np.where(probability <= 0.5, 1, -1), np.minimum(probability, 1 - probability)
    is_biased = (trials * rarer > 0) & (trials * rarer < _MIN_UNBIASED_COUNT)
    cases, case = np.unique(trials[is_biased] + 1j * rarer[is_biased], return_inverse=True)
    n, p, mean = cases.real, cases.imag, np.zeros(len(cases))
    for term in _TERMS[n.max(initial=0) >= _TERMS]:
        k = np.minimum(term, n)
        log_combinations = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
        mean += (
            (term <= n)
            * np.exp(log_combinations + xlogy(k, p) + xlog1py(n - k, -p))
            * _compute_signed_divergence(k, n, p)
        )
    bits = _compute_signed_divergence(observed, trials, probability)
    bits[is_biased] -= side[is_biased] * mean[case]
    return bits / (1 + responses.dispersion * trials * probability * (1 - probability))


def compute_p_values(responses: Responses) -> Floats:
    """Return the binomial tail probability of `responses.observed`, or NaN without trials.

    Onsets that are close in time respond together, so they count as fewer trials. Where
    `dispersion` makes the variance exceed the mean, the tail is negative binomial.
    """
    trial_weight = responses.trials / np.maximum(responses.clustered_trials, 1)
    hits, misses = (
        trial_weight * responses.observed,
        trial_weight * (responses.trials - responses.observed),
    )
    mean = trial_weight * responses.trials * responses.probability
    variance = _compute_variance(
        trial_weight * responses.trials, responses.probability, responses.dispersion
    )
    excess = np.maximum(variance - mean, 0)
    shape = np.where(excess > 0, divide_or_zero(mean**2, excess), misses + 1)
    probability = np.where(excess > 0, divide_or_zero(excess, variance), responses.probability)
    tail: Floats = betainc(np.where(hits > 0, hits, 1), shape, probability)
    return np.where(responses.trials > 0, np.where(hits > 0, tail, 1.0), np.nan)


def _compute_signed_divergence(observed: Floats, trials: Floats, probability: Floats) -> Floats:
    """Return trials × KL(observed share ‖ probability) in bits, negated below the expectation."""
    expected, missed = trials * probability, trials - observed
    nats = xlogy(observed, observed) - xlogy(observed, expected)
    nats += xlogy(missed, missed) - xlogy(missed, trials - expected)
    bits: Floats = np.sign(observed - expected) * nats / np.log(2)
    return bits


class _Leads(NamedTuple):
    """The onsets of links' targets that are nearer to the source's next post than to the last."""

    link: NDArray[np.int32]
    next_post: NDArray[np.int32]
    lead_index: NDArray[np.int8]  # of the shortest window that reaches the next post
    lag_index: NDArray[np.int8]  # of the shortest window in which the onset is a response

    def select_onsets(self, index: int) -> ControlOnsets:
        is_control = (self.lead_index <= index) & (self.lag_index > index)
        link, post = self.link[is_control], self.next_post[is_control]
        return ControlOnsets(link.astype(np.int64), post.astype(np.int64))


@dataclass(frozen=True)
class _Posts:
    """A tag's posts, sorted by user and time."""

    user: Ints
    time: Ints
    is_onset: Bools
    onsets: Ints  # per user
    instants: Ints  # the distinct times, ascending
    time_index: Ints  # each post's index in `instants`

    @classmethod
    def from_times(cls, user: Ints, time: Ints, session_gap: float) -> _Posts:
        instants, time_index = np.unique(time, return_inverse=True)
        user, time_index = np.divmod(np.sort(user * len(instants) + time_index), len(instants))
        time = instants[time_index]
        is_onset = mark_run_starts(user) | (np.diff(time, prepend=0) > session_gap)
        return cls(user, time, is_onset, np.bincount(user[is_onset]), instants, time_index)

    def pack_keys(self, user: Ints, time_index: Ints) -> Ints:
        """Return keys that sort by `user` and then `time_index`, as the posts do."""
        return user * len(self.instants) + time_index

    def compute_null_probabilities(self, windows: Ints) -> Floats:
        """Windows × users: the share of the tag's onsets that come within the user's windows."""
        onsets_by = np.cumsum(
            np.bincount(self.time_index[self.is_onset], minlength=len(self.instants))
        )
        # A window ends at the user's next post, which opens its own.
        is_last = np.roll(mark_run_starts(self.user), -1)
        latest = np.where(is_last, len(self.instants), np.roll(self.time_index, -1))
        shares = []
        for window in windows:
            closing = np.minimum(self._find_window_ends(window)[self.time_index], latest)
            covered = onsets_by[closing] - onsets_by[self.time_index]
            shares.append(sum_by_group(self.user, covered, len(self.onsets)) / onsets_by[-1])
        return np.array(shares)

    def get_default_window(self) -> float:
        """1/100 of the span of the central 90% of `instants`, however long the period is."""
        tail_count = len(self.instants) // 20
        return max(float(self.instants[-1 - tail_count] - self.instants[tail_count]) / 100, 1)

    def get_control_windows(self, window: int) -> ControlWindows:
        """A control window ends just before a post, and overlaps no response window."""
        onset_times = np.sort(self.time[self.is_onset])
        opening = np.searchsorted(onset_times, self.instants - window)[self.time_index]
        reached = np.searchsorted(onset_times, self.instants + window, "right")[self.time_index]
        opening = np.maximum(opening, np.where(mark_run_starts(self.user), 0, np.roll(reached, 1)))
        covered = np.searchsorted(onset_times, self.instants)[self.time_index] - opening
        return ControlWindows(self.user, np.maximum(covered, 0) / len(onset_times))

    def estimate_rhythm_ratio(self, links: Links, window: int) -> float:
        """Return mutual followers' observed / expected onsets in windows shifted to the past.

        The shifts are a day and a week. The result is the larger ratio, and at least 1.
        """
        source, target = links.source[links.is_mutual], links.target[links.is_mutual]
        post_counts, ratio = np.bincount(self.user), 1.0
        if not 0 < post_counts[source].sum() <= _MAX_RHYTHM_PAIRS:
            return ratio
        post = concatenate_ranges((post_counts.cumsum() - post_counts)[source], post_counts[source])
        follower, keys = (
            np.repeat(target, post_counts[source]),
            self.pack_keys(self.user, self.time_index),
        )
        onset_keys, onset_indexes = keys[self.is_onset], np.sort(self.time_index[self.is_onset])
        for shift in (rhythm for rhythm in _RHYTHMS if rhythm >= 3 * window):
            offsets = np.array([[-window], [0], [window]]) - shift
            time_indexes = np.searchsorted(self.instants, self.instants + offsets, "right")[
                :, self.time_index
            ]
            # A moved window that overlaps a response window is no control.
            first, last = np.searchsorted(keys, self.pack_keys(self.user, time_indexes[[0, 2]]))
            start, end = np.searchsorted(onset_indexes, time_indexes[1:])
            share = (first == last) * (end - start) / len(onset_indexes)
            start, end = np.searchsorted(
                onset_keys, self.pack_keys(follower, time_indexes[1:, post])
            )
            count, exposure = (end - start) @ (share[post] > 0), self.onsets[follower] @ share[post]
            ratio = max(ratio, (count - 1) / exposure) if exposure else ratio
        return ratio

    def match_onsets(
        self, links: Links, windows: Ints, stop_if_cancelled: Callable[[], None]
    ) -> tuple[Ints, _Leads]:
        """Links × windows: the target's onsets that came that soon after a post of the source.

        The second result has the onsets that are in a control window of any of these lengths.
        """
        width, keys = len(windows) + 1, self.pack_keys(self.user, self.time_index)
        onset_indexes, first_onsets = (
            self.time_index[self.is_onset],
            self.onsets.cumsum() - self.onsets,
        )
        # The extra element belongs to no user. It precedes the first post and follows the last.
        author, time = np.append(self.user, -1), np.append(self.time, 0)
        within, leads = np.zeros((len(links.source), len(windows)), dtype=np.int64), []
        chunks = iterate_run_slices(np.cumsum(self.onsets[links.target]) // _CHUNK_LAG_COUNT)
        for chunk in [*chunks] or [slice(0, 0)]:
            stop_if_cancelled()
            counts = self.onsets[links.target[chunk]]
            link = np.repeat(np.arange(len(counts)), counts)
            time_index = onset_indexes[
                concatenate_ranges(first_onsets[links.target[chunk]], counts)
            ]
            source, onset_time = links.source[chunk][link], self.instants[time_index]
            post = np.searchsorted(keys, self.pack_keys(source, time_index))
            lag_index = np.searchsorted(windows, onset_time - time[post - 1])
            lag_index[author[post - 1] != source] = len(windows)
            counts_by_lag = np.bincount(link * width + lag_index, minlength=len(counts) * width)
            within[chunk] = counts_by_lag.reshape(-1, width).cumsum(axis=1)[:, :-1]

            lead = time[post] - onset_time
            longest_lead = np.append(0, windows)[lag_index]
            control_indexes = np.flatnonzero(
                (author[post] == source) & (lead > 0) & (lead <= longest_lead)
            )
            leads.append(
                _Leads(
                    (chunk.start + link[control_indexes]).astype(np.int32),
                    post[control_indexes].astype(np.int32),
                    np.searchsorted(windows, lead[control_indexes]).astype(np.int8),
                    lag_index[control_indexes].astype(np.int8),
                )
            )
        return within, _Leads(*map(np.concatenate, zip(*leads, strict=True)))

    def count_clustered_onsets(self, window: int) -> Floats:
        """Return, per user, the expected number of ordered onset pairs that share a `window`."""
        user, time_index = self.user[self.is_onset], self.time_index[self.is_onset]
        ends = self.pack_keys(user, self._find_window_ends(window)[time_index])
        end, after = (
            np.searchsorted(self.pack_keys(user, time_index), ends, "right"),
            np.arange(len(user)) + 1,
        )
        # Differences of these sums are right even if the sums overflow.
        time = self.instants[time_index]
        total = np.concatenate(([0], np.cumsum(time)))
        lags = total[end] - total[after] - (end - after) * time
        return sum_by_group(user, 1 + 2 * (end - after - lags / window), len(self.onsets))

    def _find_window_ends(self, window: int) -> Ints:
        """Return, for each of `instants`, the index of the last one within `window` after it."""
        return np.searchsorted(self.instants, self.instants + window, "right") - 1
