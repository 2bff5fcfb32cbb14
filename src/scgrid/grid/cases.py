"""From an experiment's data sets to its cases: annotation level, parts, filters, pooling, down-sampling, design."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from scgrid.core.errors import InputError, listing
from scgrid.grid.design import DesignContext
from scgrid.grid.designs._folds import MOST_FOLDS
from scgrid.grid.experiment import Experiment
from scgrid.grid.label_spelling import spelling_notes
from scgrid.grid.pooling import pooled
from scgrid.grid.splits import Case, Filtered, TooLittle
from scgrid.storage.dataset import Dataset
from scgrid.storage.roles import candidates
from scgrid.storage.selection import Selection
from scgrid.storage.store import Store


def experiment_cases(store: Store, experiment: Experiment, datasets: list[Dataset], seed: int) -> Iterator[Case]:
    """Those with too little data come last, without splits. If there are only such, the experiment is refused."""
    unusable, any_usable = [], False
    for case in _cases(store, experiment, datasets, seed):
        if case.splits:
            any_usable = True
            yield case
        else:
            unusable.append(case)
    if unusable and not any_usable:
        raise InputError(" ".join(unusable[0].notes))
    yield from unusable


def _cases(store: Store, experiment: Experiment, datasets: list[Dataset], seed: int) -> Iterator[Case]:
    design, context = experiment.design, DesignContext(store, seed, experiment.orthologs)
    if experiment.orthologs and not (experiment.pool or design.compares_datasets):
        raise InputError("`orthologs` applies only where data sets meet: with `pool`, or a design across data sets.")
    if experiment.pool and design.compares_datasets:
        raise InputError("`pool` leaves one data set to compare. Name several under a pair's `train` instead.")
    for level in dict.fromkeys(experiment.levels or [None]):
        whole = [_whole(store, experiment, dataset, level) for dataset in datasets]
        unused = experiment.filters.unused({label for data in whole for label in data.selection.sizes("label")})
        groups, left_out = _usable_groups(store, experiment, whole)
        for group in groups:
            samples = [({}, group)] if _too_little(experiment, group) else experiment.downsample.samples(group, seed)
            for sizes, data in samples:
                for case in _designed(experiment, data, context):
                    notes = (*case.notes, *unused, *left_out)
                    yield replace(case, notes=notes, axes=_level_axes(level, data) | sizes | case.axes)


def _designed(experiment: Experiment, data: list[Filtered], context: DesignContext) -> Iterator[Case]:
    try:
        if reason := _too_little(experiment, data):
            raise TooLittle(reason)
        for case in experiment.design.cases(data, context):
            yield replace(case, notes=(*case.notes, *spelling_notes(case.cells())))
    except TooLittle as error:
        notes = (str(error), *(note for one in data for note in one.notes))
        yield Case(", ".join(one.dataset.name for one in data), [], notes)


def _whole(store: Store, experiment: Experiment, dataset: Dataset, level: str | None) -> Filtered:
    if level:
        dataset = replace(dataset, config=dataset.config.model_copy(update={"label": level}))
    role = "label" if experiment.design.task == "classify" else "batch"
    if getattr(dataset.config, role) is None and not (
        role == "batch" and (experiment.pool or experiment.design.makes_batches)
    ):
        found = listing(candidates(dataset.annotations), 20)
        hint = f"The candidates are: {found}." if found else "It has none; give a table of annotations with --labels."
        raise InputError(f"Data set {dataset.name!r} needs a {role} column (--{role}). {hint}")
    return Filtered(dataset, Selection.whole(store, dataset), dataset.notes)


def _usable_groups(
    store: Store, experiment: Experiment, whole: list[Filtered]
) -> tuple[list[list[Filtered]], list[str]]:
    """The filtered data for each call of the design, and a note on the values of `each` that had too little."""
    together = experiment.pool or experiment.design.compares_datasets
    groups, reasons = [], {}
    for members in [whole] if together else [[data] for data in whole]:
        for value, parts in _parts(members, experiment.each).items():
            suffix = "" if value is None else f" ({value})"
            if len(parts) < len(members):
                reasons[value] = f"Not every data set has the {experiment.each!r} {value!r}."
                continue
            parts = [experiment.filters.before_pooling(store, part) for part in parts]
            parts = [pooled(parts, experiment.orthologs)] if experiment.pool else parts
            parts = [
                experiment.filters.after_pooling(store, part.named(part.dataset.name + suffix), experiment.design.task)
                for part in parts
            ]
            if value is not None and (reason := _too_little(experiment, parts)):
                reasons[value] = " ".join([reason, *(note for part in parts for note in part.notes)])
            else:
                groups.append(parts)
    if reasons and not groups:
        raise InputError(next(iter(reasons.values())))
    note = f"These values of {experiment.each!r} leave nothing to compare: {listing(reasons, 40)}."
    return groups, [note] if reasons else []


def _parts(data: list[Filtered], column: str | None) -> dict[str | None, list[Filtered]]:
    """For each value of the column, the cells of every data set that has it."""
    if column is None:
        return {None: data}
    parts: dict[str | None, list[Filtered]] = defaultdict(list)
    for one in data:
        one = one.drop_cells(one.column(column).isna(), f"cells without a {column!r}")
        values = one.column(column)
        if not 0 < values.nunique() <= MOST_FOLDS:
            raise InputError(
                f"`each` takes a column of 1 to {MOST_FOLDS:,} values; {column!r} has {values.nunique():,}."
            )
        for value, rows in values.groupby(values, observed=True).indices.items():
            parts[str(value)].append(replace(one, selection=one.selection.take(rows)))
    return parts


def _too_little(experiment: Experiment, data: list[Filtered]) -> str | None:
    """Why the design cannot work on what is left. A test set may be of one population."""
    design = experiment.design
    for one in data:
        left = one.selection.sizes("label")
        if not len(one.selection) or not len(one.selection.genes):
            problem = f"has no {'genes' if len(one.selection) else 'cells'} left"
        elif len(left) < 2 and design.task == "classify" and not design.compares_datasets:
            problem = f"needs two populations or more, and has only {listing(left)} left"
        else:
            continue
        return f"Data set {one.dataset.name!r} {problem}."
    return None


def _level_axes(level: str | None, data: list[Filtered]) -> dict[str, Any]:
    return {"level": level, "populations": max(len(one.selection.sizes("label")) for one in data)} if level else {}
