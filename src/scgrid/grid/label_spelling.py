"""Labels that look like two spellings of one population."""

import json
import re
from difflib import SequenceMatcher
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from scgrid.methods.markers.names import spelling_key
from scgrid.storage.selection import Selection

_DISTINCTIVE = re.compile(r"\d+|[+-]|\b\w\b")
SIMILAR = 0.85


def spelling_notes(selection: Selection) -> list[str]:
    """A note on the labels that may be one population, with the label map that would merge them."""
    if not (groups := near_matches(selection)):
        return []
    named = "; ".join(" and ".join(map(repr, group)) for group in groups)
    merged = json.dumps({name: group[0] for group in groups for name in group[1:]}, ensure_ascii=False)
    return [
        f"These labels are scored as different populations, but may be one: {named}. To merge them, give the "
        f"experiment `filters: {{label_map: {merged}}}`, or a table with the columns `from` and `to`."
    ]


def near_matches(selection: Selection) -> list[list[str]]:
    """Groups of alike labels, the plainest first.

    Labels that differ only in case, punctuation or plural always count. Looser likeness counts only between
    labels that share no batch, since one annotator's `CD4 T` and `CD4 T memory` are meant to differ.
    """
    sizes = selection.sizes("label")
    words = {name: (spelling_key(name) or name).split() for name in sizes}
    names = sorted(sizes, key=lambda name: (len("".join(words[name])), -sizes[name], name))
    places = _places(selection)
    links = np.zeros((len(names), len(names)), bool)
    for (i, one), (j, other) in combinations(enumerate(names), 2):
        links[i, j] = "".join(words[one]) == "".join(words[other]) or (
            bool(places) and places[one].isdisjoint(places[other]) and _alike(words[one], words[other])
        )
    count, codes = connected_components(links, directed=False) if links.any() else (0, np.empty(0))
    groups = ([names[at] for at in np.flatnonzero(codes == code)] for code in range(count))
    return sorted(group for group in groups if len(group) > 1)


def _places(selection: Selection) -> dict[str, set[int]]:
    """The batches, or else the groups, in which each label occurs."""
    role = selection.first_role("batch", "group")
    if role is None or "label" not in selection.cells:
        return {}
    codes = pd.Series(pd.factorize(selection.cells[role])[0])
    return {name: set(found.unique()) for name, found in codes.groupby(selection.cells["label"], observed=True)}


def _alike(shorter: list[str], longer: list[str]) -> bool:
    if set(shorter) <= set(longer):
        return True
    one, other = " ".join(shorter), " ".join(longer)
    if _DISTINCTIVE.findall(one) != _DISTINCTIVE.findall(other):  # CD4 and CD8, or pro-B and pro-T
        return False
    return (len(one) >= 4 and other.startswith(one)) or SequenceMatcher(None, one, other).ratio() >= SIMILAR
