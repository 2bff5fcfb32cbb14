from collections.abc import Iterator
from itertools import permutations
from typing import Annotated, Literal

from pydantic import Field

from scgrid.core.errors import InputError, unknown
from scgrid.core.settings import Names, OneOrMore, Settings
from scgrid.grid.design import Design, DesignContext
from scgrid.grid.designs._folds import split_names
from scgrid.grid.designs._sources import Portion, find_sources
from scgrid.grid.pooling import aligned
from scgrid.grid.splits import Case, Filtered, Split
from scgrid.storage.selection import Selection


class Pair(Settings):
    train: Names
    """Several are pooled."""
    test: Names
    """Each is tested on by itself."""


class AcrossDatasets(Design):
    """Train on some sources and test on another, on the genes that they share. Each pair is a case."""

    compares_datasets = True

    pairs: Annotated[tuple[Pair | Literal["all", "leave_one_out"], ...], OneOrMore, Field(min_length=1)] = ("all",)
    sources: dict[str, Portion] | Literal["datasets", "batches"] = "datasets"

    def cases(self, data: list[Filtered], context: DesignContext) -> Iterator[Case]:
        sources = find_sources(self.sources, data, context.store)
        for trained, tested in dict.fromkeys(self._named_pairs(list(sources))):
            selections, notes = aligned({name: sources[name] for name in (*trained, tested)}, context.orthologs)
            train = Selection.stacked([selections[name] for name in trained])
            axes = {"train": "+".join(trained), "test": tested}
            notes.append(f"Trained on {axes['train']} and tested on {tested}.")
            split = Split(split_names([tested])[0], train, selections[tested])
            yield Case("+".join(one.dataset.name for one in data), [split], tuple(notes), axes)

    def _named_pairs(self, names: list[str]) -> Iterator[tuple[tuple[str, ...], str]]:
        for pair in self.pairs:
            if isinstance(pair, Pair):
                for name in (*pair.train, *pair.test):
                    if name not in names:
                        raise InputError(unknown("source", name, names))
                    if name in pair.train and name in pair.test:
                        raise InputError(f"A pair cannot both train and test on {name!r}.")
                yield from ((tuple(name for name in names if name in pair.train), test) for test in pair.test)
            elif pair == "all":
                yield from (((train,), test) for train, test in permutations(names, 2))
            else:
                yield from ((tuple(name for name in names if name != test), test) for test in names)
