"""Time hashtagdb on generated data, or on your own. Prints Markdown tables.

python benchmarks/speed features formats start entropy
python benchmarks/speed paper-size long-tail reposts star cluster
python benchmarks/speed own --files posts.csv follows.csv
"""

import argparse
import sys
import tempfile
from pathlib import Path

import cluster
import entropy
import features
import formats
import jobs
import join_strategies
import polars as pl
import reposts

BENCHMARKS = {
    "features": features.time_features,
    "formats": formats.time_formats,
    "start": jobs.time_startup,
    "paper-size": jobs.time_paper_size,
    "long-tail": jobs.time_long_tail,
    "reposts": reposts.time_export,
    "star": reposts.time_star,
    "joins": join_strategies.time_strategies,
    "own": jobs.time_own_files,
    "entropy": entropy.compare_with_pyinform,
    "cluster": cluster.measure_scaling,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("benchmarks", nargs="+", choices=BENCHMARKS)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the generated sizes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--only", default="", help="time only the features or formats with this in the name"
    )
    parser.add_argument("--files", nargs=2, type=Path, metavar=("POSTS", "FOLLOWS"))
    arguments = parser.parse_args()
    if "own" in arguments.benchmarks and not arguments.files:
        parser.error("own needs --files")
    pl.Config.load_from_file(Path(__file__).parents[1] / "markdown_tables.json")
    for name in arguments.benchmarks:
        with tempfile.TemporaryDirectory() as directory:
            rows = []
            for row in BENCHMARKS[name](Path(directory), arguments):
                print(row, file=sys.stderr)
                rows.append(row)
        print(f"\n{name}\n\n{pl.DataFrame(rows, infer_schema_length=None)}", flush=True)


if __name__ == "__main__":
    main()
