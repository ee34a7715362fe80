"""The function that runs each analysis's command and prints its result."""

from collections.abc import Callable

from hashtagdb.cli.invocation import Invocation, print_run
from hashtagdb.cli.reports import evaluating, explaining, influence, loading, ranking, trend

_REPORTS: dict[str, Callable[[Invocation], None]] = {
    "load": loading.run_load,
    "info": loading.run_info,
    "rank": ranking.run_rank,
    "memes": influence.run_memes,
    "influencers": influence.run_influencers,
    "explain": explaining.run_explain,
    "transmissions": explaining.run_transmissions,
    "trend": trend.run_trend,
    "groups": explaining.run_groups,
    "report": explaining.run_report,
    "simulate": evaluating.run_simulate,
    "baselines": evaluating.run_baselines,
    "evaluate": evaluating.run_evaluate,
}


def get_report(analysis_name: str) -> Callable[[Invocation], None]:
    return _REPORTS.get(analysis_name, _run_default_report)


def _run_default_report(invocation: Invocation) -> None:
    """Print the notes of the run, if there is one, and write all rows."""
    db, rows = invocation.run()
    if db.last_run is not None:
        print_run(db, [])
    invocation.destination.write(rows)
