"""Kendall-tau and edit similarity."""

import pytest

from hashtagdb import HashtagDBError
from hashtagdb.similarity import edit_similarity, kendall_tau_similarity

# Tables 6 to 9 of He, Zheng and Zeng (2016): ten memes' scores in the reference order, and the
# Kendall-tau and edit similarities printed there. In Table 7 the Kendall-tau of the follower count
# is printed as 1 minus its value, and the diffusion row, which has a tie, is left out.
PUBLISHED = [
    (
        [100.325, 154.308, 102.148, 122.958, 110.127, 139.055, 120.585, 77.262, 122.821, 85.099],
        0.578,
        0.2,
    ),
    ([30.492, 201.803, 216.381, 28.868, 8.433, 90.148, 17.688, 33.883, 61.771, 41.573], 0.533, 0.1),
    ([2.128, 2.814, 2.14, 2.146, 2.21, 2.119, 2.263, 4.242, 2.352, 2.638], 0.289, 0.1),
    ([0.393, 0.256, 0.136, 0.129, 0.263, 0.244, 0.168, 0.193, 0.099, 0.169], 0.689, 0.2),
    ([3.701, 3.002, 2.736, 2.5, 1.956, 1.851, 1.116, 3.395, 2.813, 2.473], 0.689, 0.4),
    (
        [31.543, 30.378, 48.671, 34.453, 29.653, 32.749, 42.962, 41.082, 37.226, 33.785],
        1 - 0.578,
        0.1,
    ),
    (
        [146.904, 129.571, 249.691, 133.842, 126.569, 144.133, 200.624, 185.536, 156.337, 137.092],
        0.467,
        0.1,
    ),
    ([39.372, 16.655, 47.368, 13.989, 13.681, 15.647, 9.132, 20.18, 16.861, 22.72], 0.533, 0.1),
    ([148.582, 12.622, 23.089, 20.162, 5.558, 10.449, 12.495, 6.324, 8.129, 2.186], 0.822, 0.5),
    ([3.613, 3.31, 2.517, 2.466, 1.751, 1.316, 1.483, 4.191, 3.18, 2.397], 0.644, 0.3),
    ([3.701, 3.002, 2.736, 2.5, 1.956, 1.851, 1.116, 3.395, 2.813, 2.473], 0.689, 0.4),
    ([2.943, 2.796, 2.813, 2.515, 2.511, 2.192, 2.105, 2.733, 2.671, 2.578], 0.711, 0.3),
    ([3.786, 3.38, 3.224, 2.961, 2.623, 2.63, 3.537, 3.504, 2.297, 2.239], 0.756, 0.5),
    ([2.654, 2.466, 2.509, 2.218, 2.267, 2.192, 2.186, 2.609, 2.011, 2.384], 0.711, 0.4),
    ([117.813, 14.754, 26.23, 5.682, 14.948, 5.796, 3.156, 12.131, 6.742, 3.667], 0.755, 0.3),
    ([148.582, 12.622, 23.089, 20.162, 5.558, 10.449, 12.495, 6.324, 8.129, 2.186], 0.822, 0.5),
    ([91.534, 24.231, 17.264, 15.876, 19.906, 13.147, 7.85, 9.387, 4.295, 8.432], 0.888, 0.4),
    ([106.756, 18.521, 9.524, 13.207, 6.733, 12.738, 15.616, 5.621, 7.529, 5.44], 0.8, 0.4),
    ([79.638, 21.879, 34.477, 18.934, 21.171, 9.222, 13.18, 16.815, 3.631, 3.13], 0.888, 0.5),
]


@pytest.mark.parametrize(("scores", "kendall", "edit"), PUBLISHED)
def test_metrics_match_published_values(scores, kendall, edit):
    order = sorted(range(10), key=lambda meme: -scores[meme])
    assert kendall_tau_similarity(order, range(10)) == pytest.approx(kendall, abs=0.001)
    assert edit_similarity(order, range(10)) == pytest.approx(edit)


@pytest.mark.parametrize("similarity", [kendall_tau_similarity, edit_similarity])
def test_extremes_and_orders_of_different_items(similarity):
    assert similarity(["a"], ["a"]) == similarity("abc", "abc") == 1
    assert similarity("ab", "ba") == 0
    with pytest.raises(HashtagDBError, match="'c' comes 1 and 0 times"):
        similarity("abc", "abd")
