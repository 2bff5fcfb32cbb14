"""What a module's behaviour depends on: its source, that of the modules it imports, and library versions."""

import ast
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from scgrid.core.hashing import digest

FILE_MODULE = "scgrid_plugin_"
"""Starts the name of a module that was loaded by its path. The rest changes when the file moves."""
# Asking for every installed package's modules takes most of a second; these spare the usual grid that.
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "yaml": "PyYAML", "xgboost": "xgboost-cpu", "scvi": "scvi-tools"}


@dataclass(frozen=True)
class LocalSource:
    """A user's source file that no installed package holds."""

    path: Path
    name: str
    """Its path from the folder that it is imported from."""
    key: str


@dataclass(frozen=True)
class Fingerprint:
    key: str
    versions: dict[str, str]
    local_sources: list[LocalSource]


def fingerprint(module: str, *, follow: bool = False) -> Fingerprint:
    """Imports inside functions count too. An installed package counts by its version, except for scgrid
    and, with `follow`, the module's own package; all other code counts by its source."""
    own = {"scgrid", module.partition(".")[0]} if follow else {"scgrid"}
    hashes: dict[str, str] = {}
    versions: dict[str, str] = {}
    local: list[LocalSource] = []
    queue, seen = [module], {module}
    while queue:
        name = queue.pop()
        package = name.partition(".")[0]
        path = _source_of(name)
        if package in sys.stdlib_module_names:
            continue
        if package not in own and not _is_local(_source_of(package) or path):
            versions[package], hashes[package] = _installation(package, _state(_source_of(package)))
        elif path:
            key, imports = _scan(path, name, _state(path))
            hashes["" if name.startswith(FILE_MODULE) else name] = key
            if package != "scgrid":
                imports |= {name.rpartition(".")[0] or name}  # a package's __init__ runs before its modules
                if _is_local(path):
                    ending = "/__init__.py" if path.name == "__init__.py" else ".py"
                    local.append(LocalSource(path, name.replace(".", "/") + ending, key))
            queue += imports - seen
            seen |= imports
    return Fingerprint(digest(hashes, versions), versions, local)


def _is_local(path: Path | None) -> bool:
    return path is not None and not {"site-packages", "dist-packages"} & set(path.parts)


def _state(path: Path | None) -> tuple[int, ...]:
    """Ends what is cached about a file when it is written again: a notebook outlives edits and upgrades."""
    state = path.stat() if path and path.exists() else None
    return (state.st_mtime_ns, state.st_ctime_ns, state.st_size) if state else ()


def _source_of(name: str) -> Path | None:
    """Found without importing anything."""
    if loaded := getattr(sys.modules.get(name), "__file__", None):
        return Path(loaded) if loaded.endswith(".py") else None
    package, *parts = name.split(".")
    spec = None
    with suppress(ValueError):  # a loaded module without a spec, such as a notebook's __main__
        spec = find_spec(package)
    for part in parts:
        folders = spec and spec.submodule_search_locations
        spec = PathFinder.find_spec(part, list(folders)) if folders else None
    return Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None


@cache
def _scan(path: Path, name: str, _state: tuple[int, ...]) -> tuple[str, frozenset[str]]:
    source = path.read_bytes()
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    return digest(source), frozenset(_imports(ast.parse(source), package)) - {""}


def _imports(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = package.rsplit(".", node.level - 1)[0] if node.level else ""
        module = ".".join(filter(None, (base, node.module)))
        yield module
        yield from (f"{module}.{alias.name}".lstrip(".") for alias in node.names)
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imports(child, package)


def package_version(package: str) -> str:
    return _installation(package, _state(_source_of(package)))[0]


@cache
def _installation(package: str, _state: tuple[int, ...]) -> tuple[str, str]:
    """The version and, for one from a folder or a repository, where edits keep the version, a key of its files."""
    if (found := _distribution(package)) is None:
        return "not installed", ""
    listed = found.read_text("direct_url.json") and found.read_text("RECORD")
    own = (line for line in (listed or "").splitlines() if line.startswith((f"{package}/", f"{package}.")))
    return found.version, digest(sorted(line for line in own if ".pyc," not in line))


def _distribution(package: str) -> metadata.Distribution | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.distribution(_DISTRIBUTIONS.get(package, package))
    owners = _owners().get(package) if find_spec(package) else None
    return metadata.distribution(owners[0]) if owners else None


@cache
def _owners() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()
