"""Time one SI cascade of 50 steps beside EoN's (pip install EoN).

python benchmarks/cascade.py FOLLOWS
python benchmarks/cascade.py          # a generated graph of 75,000 users
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import EoN
import networkx as nx
import numpy as np

import hashtagdb
from hashtagdb.simulation import epidemics
from hashtagdb.simulation.cascades import TagPosts
from hashtagdb.simulation.network import Network
from hashtagdb.simulation.simulate import number_users

USER_COUNT, STEP_COUNT, SEED_COUNT = 75_000, 50, 10


def time_cascade(run_cascade: Callable[[], int], runs: int) -> tuple[float, float]:
    """The median seconds, and the mean number of users reached."""
    seconds, reached = [], []
    for _ in range(runs):
        start = time.perf_counter()
        reached.append(run_cascade())
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), float(np.mean(reached))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("follows", nargs="?", type=Path)
    parser.add_argument("--rho", type=float, default=0.05)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    if arguments.follows:
        with hashtagdb.connect() as db:
            db.load(follows=arguments.follows)
            network = number_users(rng, db.sql("from follows"))[0]
    else:
        network = Network.generate_graph(rng, USER_COUNT)
    graph = nx.DiGraph(network.list_follows().select("followee", "follower").iter_rows())
    seeds = rng.choice(
        network.size, SEED_COUNT, False, network.follower_counts / len(network.follower)
    )
    seed_posts, seed_list = TagPosts(seeds, np.zeros(SEED_COUNT, np.int64)), seeds.tolist()

    def run_hashtagdb() -> int:
        return len(
            epidemics.simulate_si(rng, network, seed_posts, arguments.rho, STEP_COUNT + 1).user
        )

    def run_eon() -> int:
        """EoN's SI: nobody recovers, and time is continuous, at the matching rate."""
        rate = -np.log1p(-arguments.rho)
        return EoN.fast_SIR(graph, rate, 0, initial_infecteds=seed_list, tmax=STEP_COUNT)[2][-1]

    print(f"{network.size:,} users, {len(network.follower):,} edges, ρ = {arguments.rho}")
    cascades = {"hashtagdb": run_hashtagdb, "EoN.fast_SIR": run_eon}
    results = {
        name: time_cascade(run_cascade, arguments.runs) for name, run_cascade in cascades.items()
    }
    for name, (seconds, reached) in results.items():
        ratio = seconds / results["hashtagdb"][0]
        print(f"{name:18}{1000 * seconds:9.1f} ms{ratio:7.1f} x{reached:9,.0f} users reached")


if __name__ == "__main__":
    main()
