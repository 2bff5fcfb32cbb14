"""Whether a node can do a driver's tasks: the same storage, the same scgrid and the same package versions."""

import sys
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import scgrid
from scgrid.core.errors import InputError
from scgrid.core.fingerprint import package_version
from scgrid.core.hashing import digest
from scgrid.grid.execution.job import Job, Outcome, outcome
from scgrid.storage.folder import Folder
from scgrid.storage.store import MARKER, Store

CHECKS = "store/checks"


def _software(packages: Iterable[str]) -> dict[str, str]:
    sources = sorted(Path(scgrid.__file__).parent.rglob("*.py"))
    own = {"Python": "{}.{}".format(*sys.version_info), "scgrid": digest(*map(Path.read_bytes, sources))[:8]}
    return own | {package: package_version(package) for package in packages}


def expectations(store: Store, packages: Iterable[str]) -> dict[str, Any]:
    """The arguments of a check. The token is a new file, so that an old copy of the folder does not pass."""
    token, packages = f"{CHECKS}/{uuid.uuid4().hex}", sorted(packages)
    store.folder.write(token, b"scgrid")
    return {"token": token, "packages": packages, "software": _software(packages)}


def is_storage_to_blame(location: str) -> bool:
    """Asked in the process of a task that has just failed."""
    try:
        folder = Folder(location)
        return folder.had_outage or not folder.read(MARKER)
    except (OSError, InputError):
        return True


def check_node(job: Job) -> Outcome:
    wanted = job["arguments"]
    sys.path += job["import_path"]
    found = _software(wanted["packages"])
    problems = [
        f"it has {name} {found[name]}, and the driver {version}"
        for name, version in wanted["software"].items()
        if found[name] != version
    ]
    try:
        folder = Folder(job["store"])
        folder.read(wanted["token"])
        folder.write(f"{wanted['token']}.{job['key']}", b"scgrid")
    except FileNotFoundError:
        problems.append(f"it does not see {job['store']}: --out must be on a shared file system or on s3://")
    except (OSError, InputError) as error:
        problems.append(f"it cannot use the result folder ({error})")
    return outcome("failed", "; ".join(problems)) if problems else outcome("done")
