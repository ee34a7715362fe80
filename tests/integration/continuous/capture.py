"""Recording what `rank` passes to the UDF `fit_hazards`, and what the UDF returns."""

from typing import NamedTuple
from unittest.mock import patch

import pyarrow as pa

from hashtagdb.udfs import hazard_arrow


class FitCall(NamedTuple):
    statistics: pa.ChunkedArray
    model: pa.ChunkedArray
    pooled_kernel: pa.ChunkedArray
    has_spread: pa.ChunkedArray
    fits: pa.ChunkedArray


def capture_fit(db, **options):
    """Run `db.rank(**options)`, and return the rows of all its calls of the UDF as one call."""
    calls, fit_hazards = [], hazard_arrow.fit_hazards

    def record_call(*arguments):
        fits = fit_hazards(*arguments)
        # DuckDB reuses the arguments' buffers after the call.
        copies = [pa.array(column.to_pylist(), column.type) for column in arguments[:4]]
        calls.append([*copies, fits])
        return fits

    with patch.object(hazard_arrow, "fit_hazards", record_call):
        db.rank(**options)
    return FitCall(*map(pa.chunked_array, zip(*calls, strict=True)))


def get_user_ids(db):
    return dict(db.sql("select user_key, user_id from _store.users").rows())


def find_row_index(call, user_ids, reference):
    """The row of `call` that has the adopters of `reference`. The UDF is not given tag keys."""
    expected = {item for item in reference.first_ticks.items() if item[0] in reference.risk_users}
    adopter_sets = [
        {(user_ids[adopter["user_key"]], adopter["tick"]) for adopter in row["adopters"]}
        for row in call.statistics.to_pylist()
    ]
    assert expected in adopter_sets
    return adopter_sets.index(expected)
