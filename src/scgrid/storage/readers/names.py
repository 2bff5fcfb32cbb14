"""What a word in a user's table probably is: a heading, a cell's ID, a gene."""

import re
from collections.abc import Sequence

from scgrid.core.text_table import column_key

_CELL_HEADING = re.compile(r"(cell|barcode|cellbarcode|obs)(s|ids?|names?)?")
_GENE_HEADING = re.compile(r"(gene|feature|symbol|genesymbol|ensembl(gene)?|entrez(gene)?|var)(s|ids?|names?)?")
_ID_HEADING = re.compile(r"|ids?|index|names?|rownames?|unnamed:0|x|v1")
_ANNOTATION_HEADING = re.compile(
    r"(cell|seurat|assigned|true|orig)?(labels?|types?|(sub)?class|clusters?|annotations?|ident|batch|fold)"
    r"(ids?|codes?|num(ber)?)?|leiden|louvain|\w+snnres\d+|(donor|patient)(id)?"
    r"|n(counts?|genes?|features?|umis?)(rna|bycounts)?|totalcounts|(percent|pctcounts)(mt|mito)"
)
_BARCODE = re.compile(r"[ACGT]{10,}|^(cell|[SE]RR|GSM)[\W_]?\d+$", re.IGNORECASE)
_GENE_ID = re.compile(r"ENS[A-Z]*G\d{6,}|FBgn\d+|WBGene\d+|AT\dG\d{5}|gene[\W_]?\d+$", re.IGNORECASE)
_COMMON_GENES = re.compile(r"ACTB|GAPDH|B2M|MALAT1|RP[LS]\d+|CD\d+[A-Z]?|S100A\d+|SLC\d+A\d+|TMEM\d+|KRT\d+", re.I)


def is_heading(word: str) -> bool:
    """Whether it is a usual name for a column of IDs."""
    return any(pattern.fullmatch(column_key(word)) for pattern in (_CELL_HEADING, _GENE_HEADING, _ID_HEADING))


def is_annotation_heading(word: str) -> bool:
    return bool(_ANNOTATION_HEADING.fullmatch(column_key(word)))


def axis_of_heading(word: str) -> str | None:
    key = column_key(word)
    return "cells" if _CELL_HEADING.fullmatch(key) else "genes" if _GENE_HEADING.fullmatch(key) else None


def axis_of_names(names: Sequence[str]) -> str | None:
    """`cells` or `genes`, where the names leave no doubt."""
    sample = names[:: max(1, len(names) // 2000)]
    if 2 * sum(bool(_BARCODE.search(name)) for name in sample) > len(sample):
        return "cells"
    if 2 * sum(bool(_GENE_ID.match(name)) for name in sample) > len(sample):
        return "genes"
    # Plates and samples are sometimes called CD1, CD2 and so on, but genes come in many families.
    families = {re.sub(r"\d.*", "", name).upper() for name in names if _COMMON_GENES.fullmatch(name)}
    return "genes" if len(families) >= 3 else None
