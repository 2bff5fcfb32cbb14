"""Drawing figures and saving them with their tables. One that has not changed is not drawn again."""

import re
from contextlib import suppress
from dataclasses import dataclass

from scgrid.core.fingerprint import fingerprint
from scgrid.core.hashing import digest
from scgrid.report.csv import to_csv
from scgrid.report.figures.figure import Figure
from scgrid.storage.folder import Folder

CACHE, FIGURES = "store/figures", "figures"


@dataclass(frozen=True)
class Drawn:
    figure: Figure
    name: str
    """Of its files, without the ending."""
    svg: bytes


def draw(figure: Figure) -> dict[str, bytes]:
    from scgrid.report.charts.canvas import render  # matplotlib is slow to import, and often not needed

    return render(figure.chart, figure.table, figure.options)


class Gallery:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._names: set[str] = set()
        self._cached: set[str] = set()
        self._code: dict[str, str] = {}

    def add(self, section: str, figure: Figure) -> Drawn:
        table = to_csv(figure.table)
        name = self._file_name(f"{section} {figure.title}")
        files = self._images(figure, table) | {"csv": table}
        for ending, content in files.items():
            self._folder.write(f"{FIGURES}/{name}.{ending}", content)
        return Drawn(figure, name, files["svg"])

    def drop_unused(self) -> None:
        for name in set(self._folder.names(CACHE)) - self._cached:
            self._folder.remove(f"{CACHE}/{name}")

    def _images(self, figure: Figure, table: bytes) -> dict[str, bytes]:
        if figure.chart not in self._code:
            self._code[figure.chart] = fingerprint(f"{__package__}.charts.{figure.chart}").key
        key = digest(self._code[figure.chart], table, figure.options)
        self._cached |= {f"{key}.svg", f"{key}.png"}
        with suppress(FileNotFoundError):
            return {ending: self._folder.read(f"{CACHE}/{key}.{ending}") for ending in ("svg", "png")}
        images = draw(figure)
        for ending, content in images.items():
            self._folder.write(f"{CACHE}/{key}.{ending}", content)
        return images

    def _file_name(self, words: str) -> str:
        stem = name = "-".join(re.findall(r"[a-z0-9]+", words.lower()))[-120:].lstrip("-")
        while name in self._names:
            name = f"{stem}-{digest(name)[:4]}"
        self._names.add(name)
        return name
