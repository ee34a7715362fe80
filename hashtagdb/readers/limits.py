"""Size limits for input files. Each is far above what real exports need."""

from hashtagdb.errors import HashtagDBError

MAX_LINE_BYTES = 32 << 20
MAX_NESTING_DEPTH = 100
MAX_EXPANSION_RATIO = 500
# The expansion ratio is not checked below this uncompressed size.
_UNCHECKED_BYTES = 256 << 20


def build_long_line_error(label: str) -> HashtagDBError:
    """Return the error for a line of the input `label` that exceeds `MAX_LINE_BYTES`."""
    return HashtagDBError(
        f"{label} has a line or record over the limit of {MAX_LINE_BYTES >> 20} MiB."
        " Save it with one post or edge a line."
    )


def build_deep_nesting_error(label: str) -> HashtagDBError:
    """Return the error for JSON in the input `label` that exceeds `MAX_NESTING_DEPTH`."""
    return HashtagDBError(
        f"{label} has JSON nested deeper than the limit of {MAX_NESTING_DEPTH} levels."
        " Remove that record."
    )


def check_expansion(label: str, compressed_bytes: int, uncompressed_bytes: int) -> None:
    """Raise `HashtagDBError` if the input `label` expands beyond `MAX_EXPANSION_RATIO`."""
    if uncompressed_bytes > max(compressed_bytes * MAX_EXPANSION_RATIO, _UNCHECKED_BYTES):
        raise HashtagDBError(
            f"{label} unpacks to over {MAX_EXPANSION_RATIO} times its size, which is the limit."
            " If you trust it, unpack it first."
        )
