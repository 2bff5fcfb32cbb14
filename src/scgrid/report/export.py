"""One method's predictions or corrected data, in the input's cell order."""

import json
from typing import Any

import pandas as pd

from scgrid.core.errors import InputError, unknown
from scgrid.core.hashing import canonical
from scgrid.grid.plan import Entry
from scgrid.grid.summary import Outcomes
from scgrid.storage.matrices import read_matrix
from scgrid.storage.record import Record
from scgrid.storage.selection import ROLES, cell_names


def choose_entry(entries: list[Entry], settings: str | dict[str, Any] | None = None, **names: str | None) -> Entry:
    """The one entry with this `method`, `experiment` and `dataset` whose settings include those given."""
    for field, name in names.items():
        known = dict.fromkeys(getattr(entry, field) for entry in entries)
        if name is not None and name not in known:
            raise InputError(unknown(field, name, known))
        entries = [entry for entry in entries if name in (None, getattr(entry, field))]
    wanted = _parse_settings(settings)
    matches = [e for e in entries if all(k in e.settings and e.settings[k] == v for k, v in wanted.items())]
    if len(matches) == 1:
        return matches[0]
    options = [
        f"  --experiment {e.experiment} --dataset {e.dataset} --settings '{canonical(e.settings)}'"
        for e in matches or entries
    ]
    raise InputError("\n".join([f"{len(matches)} results match. Choose one of:", *options[:30]]))


def _parse_settings(settings: str | dict[str, Any] | None) -> dict[str, Any]:
    try:
        return dict(json.loads(settings) if isinstance(settings, str) else settings or {})
    except (ValueError, TypeError):
        raise InputError(f"--settings takes a JSON object such as '{{\"k\": 9}}', not {settings!r}.") from None


def _finished(outcomes: Outcomes, entry: Entry, key: str) -> Record:
    record = outcomes.record(key)
    if record is None or record.status != "done":
        state = f"{record.status}: {record.reason}" if record else "pending"
        raise InputError(f"{entry.method} has no whole result to export ({outcomes.plan.titles[key]} is {state}).")
    return record


def predictions(outcomes: Outcomes, entry: Entry) -> pd.DataFrame:
    """`cell, split, truth, predicted, confidence`; `predicted` is missing for a rejected cell."""
    store = outcomes.store
    tables = [
        store.output_table(_finished(outcomes, entry, part.scores[0]), "cells").assign(split=part.split)
        for part in entry.parts[:-1]
    ]
    cells = pd.concat(tables).sort_values(["matrix", "row"], kind="stable", ignore_index=True)
    cells = cells.assign(cell=cell_names(store, cells), predicted=cells["best"].where(~cells["rejected"]))
    return cells[["cell", "split", "truth", "predicted", "confidence"]]


def corrected(outcomes: Outcomes, entry: Entry) -> Any:
    """An AnnData with `X`, `obsm["X_emb"]` or `obsp["connectivities"]`, by the corrector's output kind."""
    from anndata import AnnData

    store, part = outcomes.store, entry.parts[-1]
    record = _finished(outcomes, entry, part.costs[-1])
    cells = store.output_table(_finished(outcomes, entry, part.scores[0]), "cells")
    annotations = cells[[role for role in ROLES if role in cells]].set_axis(cell_names(store, cells))
    values = read_matrix(store.folder.address(f"{record.output}/output.zarr"))
    if entry.traits["output"] == "matrix":
        genes = store.output_table(record, "genes")["gene"].to_numpy(object)
        return AnnData(values, obs=annotations, var=pd.DataFrame(index=genes))
    if entry.traits["output"] == "embedding":
        return AnnData(obs=annotations, obsm={"X_emb": values})
    return AnnData(obs=annotations, obsp={"connectivities": values})
