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
    hashes: dict[Path, str] = {}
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
            versions[package] = package_version(package)
        elif path:
            state = path.stat()
            hashes[path], imports = _scan(path, name, (state.st_mtime_ns, state.st_ctime_ns, state.st_size))
            if package != "scgrid":
                imports |= {name.rpartition(".")[0] or name}  # a package's __init__ runs before its modules
                if _is_local(path):
                    ending = "/__init__.py" if path.name == "__init__.py" else ".py"
                    local.append(LocalSource(path, name.replace(".", "/") + ending, hashes[path]))
            queue += imports - seen
            seen |= imports
    return Fingerprint(digest(sorted(hashes.values()), versions), versions, local)


def _is_local(path: Path | None) -> bool:
    return path is not None and not {"site-packages", "dist-packages"} & set(path.parts)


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


@cache
def package_version(package: str) -> str:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(_DISTRIBUTIONS.get(package, package))
    owners = _owners().get(package) if find_spec(package) else None
    return metadata.version(owners[0]) if owners else "not installed"


@cache
def _owners() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()
