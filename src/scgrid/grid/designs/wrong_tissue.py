from collections.abc import Iterator
from dataclasses import replace

from scgrid.core.errors import InputError, listing
from scgrid.grid.design import DesignContext
from scgrid.grid.designs._strata import dealt_folds
from scgrid.grid.designs.across_datasets import AcrossDatasets
from scgrid.grid.splits import Case, Filtered, Split
from scgrid.storage.selection import Selection

FOLDS = 5


class WrongTissue(AcrossDatasets):
    """Test on a tissue whose every cell should be rejected, and on a fifth of the training tissue's cells.

    Without those, a method that rejects everything would look perfect.
    """

    def cases(self, data: list[Filtered], context: DesignContext) -> Iterator[Case]:
        for case in super().cases(data, context):
            (split,) = case.splits
            assert split.test is not None
            shared = sorted(split.train.sizes("label").keys() & split.test.sizes("label").keys())
            known = split.test.cells["label"].isin(shared)
            if known.all():
                raise InputError(f"{case.axes['test']!r} has no population that {case.axes['train']!r} lacks.")
            held_out = dealt_folds(split.train, FOLDS, context.seed) == 0
            test = Selection.stacked([split.train.take(held_out), split.test.take(~known)])
            notes = ["F1 and accuracy are those of a fifth of the training tissue's cells, which were held out."]
            if shared:
                notes.append(f"Left out {known.sum():,} test cells of types that both tissues have: {listing(shared)}.")
            splits = [Split(split.name, split.train.take(~held_out), test)]
            yield replace(case, splits=splits, notes=(*case.notes, *notes))
