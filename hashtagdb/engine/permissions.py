"""Keeping a file's permissions when another file replaces it."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path


def copy_permissions(original_path: Path, new_path: Path) -> None:
    """Give `new_path` the mode, owners and access control list of `original_path`, if it exists."""
    if not original_path.exists():
        return
    original_status = original_path.stat()
    shutil.copystat(original_path, new_path)  # an access control list is an extended attribute
    os.utime(new_path)
    if new_path.stat().st_gid != original_status.st_gid:
        try:
            os.chown(new_path, -1, original_status.st_gid)
        except PermissionError:  # the group's permissions would pass to another group
            new_path.chmod(original_status.st_mode & ~stat.S_IRWXG)
    if new_path.stat().st_uid != original_status.st_uid:
        with suppress(PermissionError):  # only a privileged process can change the owner
            os.chown(new_path, original_status.st_uid, -1)
