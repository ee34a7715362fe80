"""Identification of this build. Installations from different commits can share a version number."""

import hashlib
from functools import cache
from pathlib import Path

import hashtagdb


@cache
def compute_code_digest() -> str:
    """Return the SHA-256 of the package's Python and SQL files, excluding `hashtagdb.cli`.

    The digest is the same for an installation and for a checkout, with LF or CRLF line endings.
    """
    package_directory = Path(hashtagdb.__path__[0])
    files = [
        file
        for file in package_directory.rglob("*", recurse_symlinks=True)
        if file.suffix in (".py", ".sql") and not file.is_relative_to(package_directory / "cli")
    ]
    contents = sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in files)
    return hashlib.sha256(b"".join(contents)).hexdigest()


def label() -> str:
    """Return the version and code digest. Clients of every release call this name on workers."""
    return f"{hashtagdb.__version__} (code {compute_code_digest()[:8]})"
