"""A Ray job runs in a temporary copy of its folder, which is no place for results."""

from pathlib import Path

from scgrid.core.errors import InputError
from scgrid.storage.folder import is_remote

ADVICE = "Give --out an absolute path on a shared file system, or s3://BUCKET/PREFIX."


def refuse_job_folder(out: str | Path | None) -> None:
    if out and not is_remote(out) and "/runtime_resources/working_dir_files/" in f"{Path(out).expanduser().resolve()}/":
        raise InputError(f"{out} is inside Ray's temporary job folder, which is deleted after the job. {ADVICE}")
