"""Which annotation columns are the label, the batch and the group."""

import re

import pandas as pd

from scgrid.core.errors import InputError, listing, unknown
from scgrid.core.text_table import column_key, plain_text
from scgrid.core.types import TaskKind
from scgrid.storage.selection import ROLES
from scgrid.storage.source import DatasetConfig

FILE_COLUMN = "file"
_BATCH_LIKE = re.compile(
    r"batch|donor|sample|patient|subject|individual|study|dataset|tech|protocol|platform|plate|lane|library|chemistry"
    r"|origident|^file$|^mouse|^fold|^run$"
)
_LABEL_LIKE = re.compile(r"type|label|annot|class|cellline|population|^ident$")
_CLUSTER_LIKE = re.compile(r"cluster|louvain|leiden|snnres")
_NO_VALUE_LIKE = {"na", "n/a", "n.a.", "nan", "none", "null", "missing", "-", "--", ".", "?", "-1"}
_NO_TYPE_LIKE = re.compile(
    r"(unknown|un(assigned|classified|labell?ed|annotated|defined|determined|clear)|ambiguous|others?"
    r"|not(applicable|assigned|available)|(doub|multip)lets?|lowquality)(cells?)?"
)


def candidates(annotations: pd.DataFrame) -> list[str]:
    """The columns that sort cells into a few groups."""
    return [name for name, column in annotations.items() if _is_grouping(column)]


def likely_labels(annotations: pd.DataFrame) -> list[str]:
    """The likeliest first."""
    names = [name for name in candidates(annotations) if not _BATCH_LIKE.search(column_key(name))]
    return sorted(names, key=lambda n: [not like.search(column_key(n)) for like in (_LABEL_LIKE, _CLUSTER_LIKE)])


def likely_batches(annotations: pd.DataFrame) -> list[str]:
    names = [name for name in candidates(annotations) if _BATCH_LIKE.search(column_key(name))]
    # Seurat makes `orig.ident` from the start of each cell's name, which is often no batch.
    return sorted(names, key=lambda name: (column_key(name) != "batch", name == "orig.ident"))


def assign_roles(
    config: DatasetConfig, annotations: pd.DataFrame, beside: list[str], task: TaskKind | None
) -> tuple[DatasetConfig, list[str]]:
    """The config with its columns as the data spells them, and with those that go without saying; and notes.

    `beside` are the columns from a table of labels.
    """
    roles = {role: _spelled(name, annotations) for role in ROLES if (name := getattr(config, role))}
    assumed = {}
    if task == "integrate" and {"Batch", "cell_type1"} <= set(annotations):
        assumed = {"batch": "Batch", "label": "cell_type1"}  # BatchBench's names
    elif task == "integrate" and (named := [n for n in annotations if column_key(n) == "batch"]):
        assumed = {"batch": named[0]}
    taken = {*roles.values(), *assumed.values()}
    if task and "label" not in roles | assumed:
        free = [name for name in beside or annotations if name not in taken]
        choices = free if beside and len(free) == 1 else candidates(annotations[free])
        # Labels are optional for integration, and a wrong column would decide its ranking.
        if len(choices) == 1 and (beside or (task == "classify" and not _BATCH_LIKE.search(column_key(choices[0])))):
            assumed["label"] = choices[0]
    assumed = {role: name for role, name in assumed.items() if role not in roles}
    notes = [f"The column {name!r} was taken as the {role}." for role, name in assumed.items()]
    roles |= assumed
    for role, name in roles.items():
        if f"{name} (2)" in annotations:
            notes.append(f"There are several columns {name!r}. The first is the {role}; the next is '{name} (2)'.")
        if doubtful := [value for value in annotations[name].cat.categories if value.lower() in _NO_VALUE_LIKE]:
            notes.append(
                f"In the column {name!r}, {listing(doubtful)} was kept as a name. If it means that there is none, "
                f"leave it empty{' or list it in drop_labels' * (role == 'label')}."
            )
    types = annotations[roles["label"]].cat.categories if "label" in roles else ()
    if vague := [name for name in types if _NO_TYPE_LIKE.fullmatch(column_key(name))]:
        notes.append(
            f"Labels such as {listing(vague)} count as cell types like any other, unless listed in drop_labels."
        )
    return config.model_copy(update=roles), notes


def _spelled(name: str, annotations: pd.DataFrame) -> str:
    alike = [column for column in annotations if _spellings(column) & _spellings(name)]
    if name not in annotations and len(alike) != 1:
        hint = "" if len(annotations.columns) else " Give a table of annotations with --labels."
        raise InputError(unknown("column", name, annotations) + hint)
    return name if name in annotations else alike[0]


def _is_grouping(column: pd.Series) -> bool:
    names = column.cat.categories
    if not 2 <= len(names) <= max(2, column.count() // 2):
        return False
    numbers = pd.to_numeric(names, errors="coerce")
    if numbers.isna().any():
        return True
    # Cluster numbers run from 0 or 1; totals and fractions do not.
    is_named = any(like.search(column_key(str(column.name))) for like in (_LABEL_LIKE, _CLUSTER_LIKE, _BATCH_LIKE))
    return is_named or bool((numbers % 1 == 0).all() and numbers.max() <= 2 * len(names) and len(names) <= 100)


def _spellings(name: str) -> set[str]:
    """`cell_type` is also `Cell Type`, `cell.type` and `CellType`. It is not `celltype`, which may be a slip."""
    text = plain_text(name)
    return {re.sub(r"[\s_.-]+", " ", form).casefold() for form in (text, re.sub("(?<=[a-z])(?=[A-Z])", " ", text))}
