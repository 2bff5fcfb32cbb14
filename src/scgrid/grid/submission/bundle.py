"""The files that go with a job: all that its arguments and its config name by a relative path."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from scgrid.core.errors import InputError
from scgrid.grid.yaml_file import read_yaml

MOST_BYTES = 400 << 20  # Ray takes 512 MiB
PATH_KEYS = ("path", "labels")
"""Only these may name a folder, so that a column called `batch` does not bring along a folder of that name."""


def files_to_send(arguments: list[str]) -> set[Path]:
    """`arguments` are those of `scgrid run`, the config or data set first."""
    source, here = Path(arguments[0]), Path.cwd()
    is_config = source.suffix.lower() in (".yaml", ".yml")
    if not (source.is_absolute() or "://" in arguments[0] or source.exists()):
        raise InputError(f"{source} does not exist. Name a file on the cluster by its absolute path.")
    data = takewhile(lambda word: not word.startswith("-"), arguments)
    files = {file for word in data for file in _named(word, here, may_be_folder=True)}
    for argument in arguments:
        value = argument.partition("=")[2] if argument.startswith("--") else argument
        for word in {value, *value.split(",")}:
            files.update(_named(word.strip(), here))
    if is_config and not source.is_absolute() and "://" not in arguments[0]:
        for key, text in _texts(read_yaml(source)):
            files.update(_named(text, here / source.parent, may_be_folder=key in PATH_KEYS))
    if (size := sum(file.stat().st_size for file in files)) > MOST_BYTES:
        raise InputError(
            f"The files to send take {size >> 20:,} MB, the largest being {max(files, key=os.path.getsize)}. "
            "Put large files on shared storage, and name them by an absolute path or s3://."
        )
    return files


def stage(files: set[Path], target: Path) -> Path:
    """Copy them so that every relative path holds. Returns where the current folder is, below `target`."""
    root = Path(os.path.commonpath([Path.cwd(), *files]))
    for file in files:
        (target / file.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target / file.relative_to(root))
    return Path.cwd().relative_to(root)


def _texts(value: Any, key: Any = None) -> Iterator[tuple[Any, str]]:
    """Every text in a config, with the key that it stands under. Keys count too: a method's name may be one."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, key)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _texts(name)
            yield from _texts(item, key if key in PATH_KEYS else name)


def _named(text: str, folder: Path, *, may_be_folder: bool = False) -> list[Path]:
    source = text.rpartition(":")[0]
    if not text or text.startswith(("/", "~")) or "://" in text:
        return []
    with suppress(OSError, ValueError):  # text that cannot be a file's name
        if source.endswith(".py") and (file := _tidy(folder / source)).is_file():
            return _code_in(file.parent)
        top = Path(source.partition(".")[0])
        if top.name.isidentifier() and (top.with_suffix(".py").is_file() or any(top.glob("*.py"))):
            return _code_in(Path.cwd()) + [_tidy(file) for file in top.rglob("*.py")]
        path = _tidy(folder / text)
        if path.is_file():
            return [path, *(_siblings(path) if may_be_folder else ())]
        if may_be_folder:
            return [file for file in path.rglob("*") if file.is_file()]
    return []


def _siblings(path: Path) -> list[Path]:
    """A Matrix Market file has its cell and gene names in tables beside it."""
    tables = (file for file in path.parent.iterdir() if {".tsv", ".txt", ".csv"} & set(file.suffixes))
    return list(tables) if ".mtx" in path.suffixes else []


def _code_in(folder: Path) -> list[Path]:
    """What a method there can import: the modules and packages beside it."""
    packages = (marker.parent for marker in folder.glob("*/__init__.py"))
    return [*folder.glob("*.py"), *(file for package in packages for file in package.rglob("*.py"))]


def _tidy(path: Path) -> Path:
    """Without `..`, but with links left as they are."""
    return Path(os.path.normpath(path.absolute()))
