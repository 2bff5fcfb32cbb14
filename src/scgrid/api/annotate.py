"""Labelling a query with a classifier trained on a reference."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from scgrid.api.annotation import Annotation
from scgrid.api.annotation_file import checked_output, write_annotation
from scgrid.api.results import load
from scgrid.core.errors import InputError, listing
from scgrid.core.gene_names import match_genes
from scgrid.grid.classification.corrected_input import union
from scgrid.grid.classification.recipe import Recipe
from scgrid.grid.classification.transfer import Side, transfer_labels
from scgrid.grid.filters import Filters
from scgrid.grid.splits import Filtered
from scgrid.grid.variants import Variant, expand_methods
from scgrid.grid.yaml_file import parse_settings
from scgrid.report.findings import Findings
from scgrid.report.winner import best_classifier
from scgrid.storage.ingest import ingest
from scgrid.storage.selection import Selection, cell_names
from scgrid.storage.source import DatasetConfig
from scgrid.storage.store import Store

DEFAULT_METHOD, DEFAULT_NOVELTY = "svm", 0.05


def annotate(
    query: Any,
    reference: Any = None,
    *,
    results: str | Path | Findings | None = None,
    method: Any = None,
    settings: str | dict[str, Any] | None = None,
    experiment: str | None = None,
    dataset: str | None = None,
    novelty: float | bool | None = True,
    out: str | Path | None = None,
    overwrite: bool = False,
    **columns: Any,
) -> Annotation:
    """Label the cells of `query`, a data file or an AnnData, which is left unchanged.

    With `results`, a result folder, the classifier is its winner with its settings, or the best that matches
    `method` and `settings`; it is trained on `reference`, else on the folder's training cells. Without
    `results` it is `method` with `settings`. `novelty` is the rate of false rejections allowed in rejecting
    new cell types: True for the method's own or else 0.05, and False for none. `columns` describe the reference
    as in `run` (`label`, `batch`, `layer`...), or the query if they start with `query_`. `out` is a .csv or
    .h5ad file to write.
    """
    given = {name: value for name, value in columns.items() if value is not None}
    of_query = {name.removeprefix("query_"): given.pop(name) for name in list(given) if name.startswith("query_")}
    if reference is None and (given or results is None):
        subject = f"{listing(given)} describes a reference, and none was given" if given else "Nothing to train on"
        raise InputError(f"{subject}. Give a labelled reference (--reference), or only a result folder (--results).")
    of_reference = None if reference is None else _config("reference", reference, given)
    query = _config("query", query, of_query)
    path = None if out is None else checked_output(Path(out), [query, *filter(None, [of_reference])])
    findings = load(results) if isinstance(results, str | Path) else results
    recipe, notes = _choose(findings, method, parse_settings(settings), experiment=experiment, dataset=dataset)
    rate = _rate(novelty, recipe.classifier)

    with tempfile.TemporaryDirectory(prefix="scgrid-") as scratch, Store.claim(scratch) as store:
        unlabelled = ingest(store, "query", query)
        known, genes, reading = _reference(store, of_reference) if of_reference else _trained(findings, recipe)
        unknown = Side(store, Selection.whole(store, unlabelled).without("label"))
        shared = match_genes({"the reference": genes, "the query": unlabelled.gene_annotations})
        known = known.take_genes(shared.positions["the reference"])
        matched = unknown.take_genes(shared.positions["the query"])
        matched.selection.genes["gene"] = known.selection.genes["gene"]
        cells, remarks = transfer_labels(recipe, known, matched, rate)
        cells.index = pd.Index(cell_names(store, unknown.selection.cells), name="cell")
        notes += [*reading, *(f"Query: {note}" for note in unlabelled.notes), *shared.notes, *remarks]
        annotation = _annotation(cells, recipe, rate, notes)
        if path:
            write_annotation(annotation, path, store=store, query=unlabelled, overwrite=overwrite)
    return annotation


def _choose(
    findings: Findings | None, method: Any, settings: dict[str, Any], **place: str | None
) -> tuple[Recipe, list[str]]:
    if findings is None:
        if any(place.values()):
            raise InputError("--experiment and --dataset choose within a result folder. Give --results too.")
        note = f"{DEFAULT_METHOD} is the default. `scgrid run` shows which classifier suits your reference."
        return Recipe(_configured(DEFAULT_METHOD if method is None else method, settings)), [note] * (method is None)
    if method is None or (isinstance(method, str) and method in set(findings.standings["method"])):
        entry, notes = best_classifier(findings, settings, method=method, **place)
        return Recipe.of(entry), notes
    classifier, entry = _configured(method, settings), best_classifier(findings, {}, **place)[0]
    return Recipe(classifier, training=Recipe.training_of(entry)), []


def _configured(method: Any, settings: dict[str, Any]) -> Variant:
    variants = expand_methods([method], "classify", shared=settings, paper=False, folder=Path())
    if len(variants) != 1:
        raise InputError("Annotating takes one method with one value for each setting.")
    return variants[0]


def _rate(novelty: float | bool | None, classifier: Variant) -> float | None:
    if novelty is True:
        return getattr(classifier.method, "novelty", None) or DEFAULT_NOVELTY
    if novelty and not (isinstance(novelty, float) and 0 < novelty < 1):
        raise InputError(f"novelty is a rate of false rejections below 1, or 0 for no rejection, not {novelty!r}.")
    return novelty or None


def _config(name: str, source: Any, options: dict[str, Any]) -> DatasetConfig:
    origin = "path" if isinstance(source, str | Path | list | tuple | dict) else "anndata"
    return DatasetConfig.parse({origin: source} | options, where=f"The {name}")


def _reference(store: Store, config: DatasetConfig) -> tuple[Side, pd.DataFrame, list[str]]:
    """The training cells, the names of their genes, and notes."""
    dataset, filters = ingest(store, "reference", config, "classify"), Filters()
    data = filters.before_pooling(store, Filtered(dataset, Selection.whole(store, dataset), dataset.notes))
    data = filters.after_pooling(store, data, "classify")
    if len(data.selection.sizes("label")) < 2:
        raise InputError(" ".join(["The reference needs two labelled populations or more (--label).", *data.notes]))
    genes = data.dataset.gene_annotations.iloc[data.selection.genes[data.dataset.matrix.key]]
    return Side(store, data.selection), genes, [f"Reference: {note}" for note in data.notes]


def _trained(findings: Findings | None, recipe: Recipe) -> tuple[Side, pd.DataFrame, list[str]]:
    assert findings is not None
    cells = union(*(Selection.load(findings.store, key) for key in recipe.training))
    note = f"Trained on the {len(cells):,} training cells of that result folder."
    return Side(findings.store, cells), cells.genes[["gene"]], [note]


def _annotation(cells: pd.DataFrame, recipe: Recipe, rate: float | None, notes: list[str]) -> Annotation:
    name, settings = recipe.classifier.name, recipe.classifier.method.shown_settings() | {"novelty": rate}
    if recipe.corrector:
        name, settings["correct_first"] = f"{name} after {recipe.corrector.name}", recipe.corrector.name
    if (cells["reason"] == "novel").mean() > 0.5:
        notes = [
            *notes,
            "Most cells are unlike the reference. Check its tissue and species. If a strong batch effect is the "
            "cause, see the column `best`, or turn novelty rejection off.",
        ]
    return Annotation(cells, name, settings, notes)
