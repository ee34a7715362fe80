"""The UDFs that fit the spread models, and the macro `em_fit()`."""

import pyarrow as pa

from hashtagdb.engine.session import Engine
from hashtagdb.errors import HashtagDBError
from hashtagdb.spread.continuous_udfs import add_kernels
from hashtagdb.udfs import arrow


def register_udfs(engine: Engine) -> None:
    def em_fit(
        cells: pa.ChunkedArray, delta: pa.ChunkedArray, paper: pa.ChunkedArray
    ) -> pa.StructArray:
        try:
            return arrow.em_fit(cells, delta, paper, engine.stop_if_cancelled)
        except ValueError as error:
            raise HashtagDBError(str(error)) from error

    engine.add_udf("em_fit", em_fit, [arrow.CELLS_TYPE, "double", "boolean"], arrow.FIT_TYPE)
    probabilities = "struct(network_probability double, post_probability double)[]"
    engine.add_udf("fit_cells", arrow.fit_cells, [arrow.CELLS_TYPE, "double"], probabilities)
    engine.add_udf("score_cells", arrow.score_cells, [arrow.CELLS_TYPE, "double"], "double")
    add_kernels(engine)
    engine.add_macro("em_fit")
