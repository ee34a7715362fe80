"""The errors that users can cause."""


class HashtagDBError(Exception):
    """Bad input or an impossible request. The message names the cause and the fix."""


class LockedError(HashtagDBError):
    """Another process has the database file open."""
