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
class Fingerprint:
    key: str
    versions: dict[str, str]
    sources: tuple[Path, ...]


def fingerprint(module: str, *, follow: bool = False) -> Fingerprint:
    """Imports inside functions count too. An installed package counts by its version, except for scgrid
    and, with `follow`, the module's own package; all other code counts by its source."""
    own = {"scgrid", module.partition(".")[0]} if follow else {"scgrid"}
    hashes: dict[Path, str] = {}
    versions: dict[str, str] = {}
    queue, seen = [module], {module}
    while queue:
        name = queue.pop()
        package = name.partition(".")[0]
        path = _source_of(name)
        if package not in own and not _is_local(_source_of(package) or path):
            if package not in sys.stdlib_module_names:
                versions[package] = _version(package)
        elif path:
            state = path.stat()
            hashes[path], imports = _scan(path, name, (state.st_mtime_ns, state.st_ctime_ns, state.st_size))
            queue += imports - seen
            seen |= imports
    return Fingerprint(digest(sorted(hashes.values()), versions), versions, tuple(hashes))


def _is_local(path: Path | None) -> bool:
    if path is None or {"site-packages", "dist-packages"} & set(path.parts):
        return False
    return not path.is_relative_to(Path(ast.__file__).parent)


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
def _version(package: str) -> str:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(_DISTRIBUTIONS.get(package, package))
    owners = _owners().get(package) if find_spec(package) else None
    return metadata.version(owners[0]) if owners else "not installed"


@cache
def _owners() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()
