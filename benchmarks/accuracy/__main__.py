"""Redo the published experiments, and measure where the default fails. Prints Markdown tables.

python benchmarks/accuracy uc-net.txt epinions.txt --real posts.csv follows.csv
python benchmarks/accuracy uc-net.txt --only rho --seeds 0 1 --scenarios sis
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import confounders
import he_zheng_zeng
import kim_seo
import polars as pl
import reposts
import verdicts

from hashtagdb import HashtagDBError

PUBLISHED = {
    "rho": kim_seo.measure_rho_order,
    "epsilon": kim_seo.measure_epsilon_order,
    "mismatch": kim_seo.measure_model_mismatch,
    "delta": kim_seo.vary_delta,
    "step": kim_seo.vary_step,
}
# These also run with no graph file, on a generated graph.
VERDICTS = {
    "lookalikes": verdicts.measure_lookalikes,
    "mutual": verdicts.measure_mutual_graph,
    "thin": verdicts.measure_sampled_posts,
    "inferred": verdicts.measure_inferred_graph,
}
ON_REAL_POSTS = {
    "placebo": verdicts.measure_placebo,
    "sampling": he_zheng_zeng.measure_sampling_rates,
    "correlations": he_zheng_zeng.measure_correlations,
}


def run_experiments(arguments: argparse.Namespace) -> Iterator[tuple[str, pl.DataFrame]]:
    for name in arguments.only:
        if name in PUBLISHED:
            for graph in arguments.graphs:
                rows = kim_seo.run_experiment(
                    PUBLISHED[name], graph, arguments.scenarios, arguments.seeds
                )
                yield f"{name}: {graph}", rows
        elif name in VERDICTS:
            for graph in arguments.graphs or [None]:
                rows = verdicts.run_experiment(VERDICTS[name], graph, arguments.seeds)
                yield f"{name}: {graph or 'generated graph'}", rows
        elif name == "confounders":
            for graph in arguments.graphs or [None]:
                rows = confounders.measure_cases(graph, arguments.seeds)
                yield f"{name}: {graph or 'generated graph'}", rows
        elif name == "reposts":
            yield name, reposts.measure_cases(arguments.seeds)
        elif arguments.real:
            yield name, ON_REAL_POSTS[name](*arguments.real, arguments.seeds)


def main() -> None:
    experiments = [*PUBLISHED, *VERDICTS, "confounders", "reposts", *ON_REAL_POSTS]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("graphs", nargs="*", type=Path, help="files of follows to simulate on")
    parser.add_argument("--real", nargs=2, type=Path, metavar=("POSTS", "FOLLOWS"))
    parser.add_argument("--only", nargs="+", choices=experiments, default=experiments)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(5))
    parser.add_argument("--scenarios", nargs="+", choices=kim_seo.MODELS, default=kim_seo.MODELS)
    arguments = parser.parse_args()
    if arguments.only != experiments:
        if not arguments.graphs and {*arguments.only} & {*PUBLISHED}:
            parser.error("that experiment needs a graph file")
        if not arguments.real and {*arguments.only} & {*ON_REAL_POSTS}:
            parser.error("that experiment needs --real")

    pl.Config.load_from_file(Path(__file__).parents[1] / "markdown_tables.json")
    try:
        for title, rows in run_experiments(arguments):
            means = rows.drop("seed").group_by(pl.col(pl.String), maintain_order=True).mean()
            print(f"## {title}\n", str(means).replace("null", "    "), "", sep="\n", flush=True)
    except HashtagDBError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
