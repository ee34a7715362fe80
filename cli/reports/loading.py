"""`load`, `info` and `compact`."""

from pathlib import Path

from hashtagdb import connect
from hashtagdb.cli.invocation import Invocation, ResourceLimits, create_database, load_inputs
from hashtagdb.cli.reports import tables
from hashtagdb.cli.terminal import bar, print_message


def run_load(invocation: Invocation) -> None:
    with create_database(invocation.database, invocation.limits) as db:
        load_inputs(db, invocation.options)


def run_info(invocation: Invocation) -> None:
    destination = invocation.destination
    with connect(invocation.database, read_only=True, **invocation.limits) as db:
        destination.require_not_source(db)
        row = db.info()
    if destination.format == "table":
        destination.write(row.drop("warnings"), tables.render_record)
    else:
        destination.write(row)
    for warning in row["warnings"].item():
        print_message(f"Warning: {warning}", "yellow")


def run_compact(database: Path, limits: ResourceLimits) -> None:
    connect(database, read_only=True).close()  # raises if it is missing, and creates nothing
    with connect(database, on_progress=bar.report, **limits) as db, bar:
        bytes_before, bytes_after = db.compact().row(0)
    print_message(
        f"Compacted {database} from {bytes_before / 1e6:,.1f} MB to {bytes_after / 1e6:,.1f} MB."
    )
