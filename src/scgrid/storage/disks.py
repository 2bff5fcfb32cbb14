"""Telling a local disk from a network file system, whose locks SQLite cannot rely on."""

import re
import tempfile
from pathlib import Path

import psutil

_NETWORK_TYPES = re.compile(r"nfs|cifs|smb|afs|afp|9p|lustre|gpfs|beegfs|ceph|gluster|panfs|weka|pvfs|.*dav|fuse(\.|$)")


def is_on_network(path: Path) -> bool:
    """FUSE mounts count too, as most of them are remote."""
    real = path.resolve()
    mounts = [mount for mount in psutil.disk_partitions(all=True) if real.is_relative_to(mount.mountpoint)]
    # Of several mounts on one point, the last is the visible one.
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return bool(nearest and _NETWORK_TYPES.match(nearest.fstype))


def local_temporary_folder() -> Path:
    """On a cluster, TMPDIR is often a shared scratch space."""
    for folder in map(Path, (tempfile.gettempdir(), "/tmp", "/dev/shm")):
        if folder.is_dir() and not is_on_network(folder):
            return folder
    raise OSError("No temporary folder is on a local disk. Set TMPDIR to one")
