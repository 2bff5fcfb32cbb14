from typing import Annotated

from pydantic import Field

from scgrid.core.errors import InputError, unknown
from scgrid.core.settings import Names
from scgrid.grid.design import SingleDatasetDesign
from scgrid.grid.designs._folds import MOST_FOLDS, split_names
from scgrid.grid.designs._strata import dealt_folds
from scgrid.grid.splits import Case, Filtered, Split, TooLittle

FEWEST_FOLDS = 5


class UnseenPopulations(SingleDatasetDesign):
    """Each split hides populations from training, and tests on them and on one fold of the other cells.

    The splits take different folds, so the pooled closed-set scores count no cell twice.
    """

    hide: Annotated[dict[str, Names], Field(min_length=1)] | None = None
    """A name for each split, with the populations that it hides. Each population in turn if left out."""
    natural_shares: bool = False
    """Tests the same fold of the hidden cells too, so that they are as rare among the test cells as in the data."""

    def case(self, data: Filtered, seed: int) -> Case:
        name, selection = data.dataset.name, data.selection
        populations = sorted(selection.sizes("label"))
        groups = self.hide or {population: (population,) for population in populations}
        if len(groups) > MOST_FOLDS:
            raise InputError(f"Data set {name!r} has more than {MOST_FOLDS:,} populations. Name some under `hide`.")
        count = max(len(groups), FEWEST_FOLDS)
        folds = dealt_folds(selection, count, seed)
        splits = []
        for fold, (title, hidden) in enumerate(zip(split_names(groups), groups.values(), strict=True)):
            for population in hidden:
                if population not in populations:
                    raise InputError(f"Data set {name!r}: {unknown('population', population, populations)}")
            if len(populations) - len(set(hidden)) < 2:
                raise TooLittle(f"Data set {name!r} has fewer than two populations to train on without {title!r}.")
            untrained = selection.cells["label"].isin(hidden).to_numpy() | (folds == fold)
            tested = folds == fold if self.natural_shares else untrained
            splits.append(Split(title, selection.take(~untrained), selection.take(tested)))
        notes = [
            f"Each of {len(splits)} splits hides populations from training and tests 1/{count} of the other cells, "
            "which share donors and batches with the training cells."
        ]
        if not self.natural_shares:
            notes.append(
                f"All hidden cells are tested, so they are enriched {count}-fold. That can help methods that see the "
                "whole query; `natural_shares: true` avoids it."
            )
        return Case(name, splits, (*data.notes, *notes), drawn_from=selection)
