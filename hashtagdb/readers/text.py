"""Decompresses and decodes a text file into blocks of UTF-8 with Unix line endings."""

import codecs
import io
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
lazy from charset_normalizer import from_bytes

from hashtagdb.errors import HashtagDBError
from hashtagdb.readers import limits

WINDOWS_ENCODING = "cp1252"
# This error handler preserves invalid UTF-8, so that the reader can reject only the affected row.
PRESERVE_INVALID_BYTES = "surrogateescape"
ENCODING_HINT = (
    "Name its encoding with --encoding, such as cp1252, gb18030 or shift_jis, or save it as UTF-8."
)
_COMPRESSION_BY_MAGIC_BYTES = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"BZh": "bz2"}
_BLOCK_BYTES = 4 << 20


@dataclass(frozen=True)
class TextFile:
    """A text file, optionally compressed, with a known encoding."""

    path: Path
    label: str
    encoding: str

    @classmethod
    def from_path(cls, path: Path, label: str, encoding: str | None) -> TextFile:
        """Create a `TextFile` for `path`. Detect the encoding if `encoding` is None."""
        with _open_decompressed(path) as stream:
            sample = stream.read(_BLOCK_BYTES)
        if sample[257:262] == b"ustar" or sample.startswith((b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!")):
            raise HashtagDBError(f"{label} is a tar, xz, 7z or rar archive. Unpack it first.")
        try:
            "".encode(encoding := encoding or _detect_encoding(sample))
        except LookupError:
            raise HashtagDBError(f"Unknown encoding {encoding!r}. Try cp1252 or utf-16.") from None
        return cls(path, label, codecs.lookup(encoding).name.removesuffix("-sig"))

    def read_sample(self) -> str:
        """Return the first block, with invalid bytes replaced."""
        return next(self.read_blocks("replace"), b"").decode()

    def read_blocks(self, errors: str = "strict") -> Iterator[bytes]:
        """Yield blocks of UTF-8, with `errors` as the decoding error handler.

        Each block ends with a newline, except at the end of the file or in a line over the size
        limit.
        """
        size, total = self.path.stat().st_size, 0
        try:
            with _open_decompressed(self.path, self.encoding) as stream:
                while block := stream.read(_BLOCK_BYTES) + stream.readline(limits.MAX_LINE_BYTES):
                    limits.check_expansion(self.label, size, total := total + len(block))
                    if not block.isascii():
                        block = _strip_boms(_validate_utf8(block, errors))
                    if b"\r" in block:
                        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                    yield block
        except UnicodeError as error:
            raise self.build_decoding_error() from error

    def build_decoding_error(self) -> HashtagDBError:
        return HashtagDBError(f"{self.label} is not {self.encoding} text. {ENCODING_HINT}")

    def read_line_blocks(self, errors: str = "strict") -> Iterator[bytes]:
        """Yield blocks of complete lines. Raise `HashtagDBError` for a line over the size limit."""
        for block in self.read_blocks(errors):
            if len(block) - block.rfind(b"\n", 0, -1) > limits.MAX_LINE_BYTES:
                raise limits.build_long_line_error(self.label)
            yield block if block.endswith(b"\n") else block + b"\n"


def _validate_utf8(block: bytes, errors: str) -> bytes:
    """Return `block`, with the handler `errors` applied to any invalid UTF-8.

    Arrow validates many times faster than Python decodes, and releases the GIL.
    """
    try:
        pa.array([block], pa.binary()).cast(pa.string())
    except pa.ArrowInvalid:
        return block.decode(errors=errors).encode(errors=errors)
    return block


def _strip_boms(block: bytes) -> bytes:
    """Remove byte-order marks at line starts. Concatenated files have one per original file."""
    if codecs.BOM_UTF8 not in block:
        return block
    return block.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")


@contextmanager
def _open_decompressed(path: Path, encoding: str = "utf-8") -> Iterator[io.BufferedReader]:
    with path.open("rb") as file:
        compression = next(
            (
                n
                for magic_bytes, n in _COMPRESSION_BY_MAGIC_BYTES.items()
                if file.peek(4).startswith(magic_bytes)
            ),
            None,
        )
        if compression is None and encoding == "utf-8":
            yield file
        else:
            decompressed = pa.input_stream(file, compression=compression)
            yield io.BufferedReader(pa.transcoding_input_stream(decompressed, encoding, "utf-8"))


def _detect_encoding(sample: bytes) -> str:
    """Return the encoding of `sample`.

    Only the first non-ASCII line is examined, so that a corrupt later line cannot change the
    result.
    """
    unicode = json.detect_encoding(sample)
    if unicode != "utf-8" or sample.isascii():
        return unicode
    first_non_ascii_line = next(line for line in sample.splitlines() if not line.isascii())
    # Emoji raise the library's chaos score, so valid UTF-8 is selected regardless of its score.
    candidates = from_bytes(
        first_non_ascii_line, cp_isolation=["utf_8", WINDOWS_ENCODING], threshold=math.inf
    )
    chaos_by_encoding = {candidate.encoding: candidate.chaos for candidate in candidates}
    return (
        WINDOWS_ENCODING
        if "utf_8" not in chaos_by_encoding and chaos_by_encoding.get(WINDOWS_ENCODING, 1) < 0.3
        else unicode
    )
