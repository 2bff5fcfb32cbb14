"""Running an outside program on a folder of files. docs/extending.md describes the exchange."""

import hashlib
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from shutil import which
from typing import Any, ClassVar

import pandas as pd
import psutil
import xxhash
from pydantic import ValidationInfo, model_validator
from scipy import io, sparse

from scgrid.core.ledger import LEDGER
from scgrid.core.settings import Settings, resolve_path
from scgrid.core.types import Cells
from scgrid.methods.checks import BadOutput
from scgrid.methods.contract import Seed

PLACEHOLDER = "{}"
POLL_SECONDS = 0.02


class OutsideProgram(Settings):
    """Mixed into a classifier or a corrector. As a `Method` it would replace the corrector's default input."""

    by_default: ClassVar[bool] = False
    unkeyed: ClassVar[tuple[str, ...]] = ("folder",)
    unshown: ClassVar[tuple[str, ...]] = ("folder", "contents")

    seed: Seed = 0
    run: str
    """The program and its arguments, split as a shell would but run without one."""
    folder: Path = Path()
    """Where it runs: the config's folder."""
    contents: dict[str, str] = {}
    """Keys of the program and of each file that `run` names, so that editing one reruns the tasks."""

    @model_validator(mode="before")
    @classmethod
    def _find_files(cls, values: Any, info: ValidationInfo) -> Any:
        if not isinstance(values, dict) or not isinstance(values.get("run"), str) or "contents" in values:
            return values
        folder = resolve_path(Path(values.get("folder", "")), info)
        return values | {"folder": folder, "contents": _contents(values["run"], folder)}

    @contextmanager
    def exchange(self, **inputs: Cells) -> Iterator[Path]:
        """Write the inputs and run the program. The body reads its answer from the folder."""
        with tempfile.TemporaryDirectory(prefix="scgrid-") as name:
            with LEDGER.uncharged():
                if _contents(self.run, self.folder) != self.contents:
                    raise BadOutput("the program or a file that it names is missing here, or was edited during the run")
                _write_inputs(Path(name), inputs, self.seed)
            words = shlex.split(self.run)
            _run_measured(
                [w.replace(PLACEHOLDER, name) for w in words] + [name] * (PLACEHOLDER not in self.run), self.folder
            )
            with LEDGER.uncharged():
                yield Path(name)


def read_answer(path: Path, cells: int) -> pd.DataFrame:
    """A CSV of text with a column `cell`, in the input's order whatever order the program wrote it in."""
    if not path.exists():
        raise BadOutput(f"the program wrote no {path.name}")
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    expected = _cell_names(cells)
    if "cell" not in table or sorted(table["cell"]) != sorted(expected):
        raise BadOutput(f"{path.name} needs a column `cell` that names each cell once")
    return table.set_index("cell").loc[expected]


def _cell_names(cells: int) -> list[str]:
    return [f"cell{number}" for number in range(1, cells + 1)]


def _write_inputs(folder: Path, inputs: dict[str, Cells], seed: int) -> None:
    (folder / "seed.txt").write_text(f"{seed}\n")
    pd.DataFrame({"gene": next(iter(inputs.values())).genes}).to_csv(folder / "genes.csv", index=False)
    for name, cells in inputs.items():
        io.mmwrite(folder / f"{name}.mtx", sparse.coo_array(cells.matrix), symmetry="general")
        columns = {"cell": _cell_names(len(cells)), "batch": cells.batches, "label": cells.labels}
        pd.DataFrame({k: v for k, v in columns.items() if v is not None}).to_csv(folder / f"{name}.csv", index=False)


def _contents(run: str, folder: Path) -> dict[str, str]:
    words = shlex.split(run)
    if not words:
        raise ValueError("`run` is empty.")
    program = which(folder / words[0] if "/" in words[0] else words[0])
    if program is None:
        raise ValueError(f"The program {words[0]!r} was not found, or is not executable.")
    names = (name for word in words[1:] for name in (word, word.partition("=")[2]))  # --model=FILE too
    named = {name: folder / name for name in names} | {words[0]: Path(program)}
    keys = {}
    for word, path in named.items():
        with suppress(OSError):  # most words are not files
            keys[word] = _file_key(path, (state := path.stat()).st_mtime_ns, state.st_ctime_ns)
    return keys


@cache
def _file_key(path: Path, *_state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def _run_measured(words: list[str], folder: Path) -> None:
    with psutil.Popen(words, cwd=folder, stdin=subprocess.DEVNULL) as program:
        while program.poll() is None:
            cpu = time.process_time()
            LEDGER.outside_peak_mb = max(LEDGER.outside_peak_mb, _tree_peak_mb(program))
            LEDGER.uncharged_cpu_seconds += time.process_time() - cpu
            time.sleep(POLL_SECONDS)
    if program.returncode:
        raise BadOutput(f"{words[0]} ended with status {program.returncode}")


def _tree_peak_mb(root: psutil.Process) -> float:
    """The most that the living processes can be shown to have held: one's own peak, or all their present sizes."""
    present, peaks = 0, [0]
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error, OSError):
                present += process.memory_info().rss
                status = Path(f"/proc/{process.pid}/status").read_text()
                peaks += [1024 * int(peak) for peak in re.findall(r"VmHWM:\s+(\d+)", status)]
    return max(present, *peaks) / (1 << 20)
