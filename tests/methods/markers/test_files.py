import io
import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scgrid.core.errors import InputError
from scgrid.core.settings import InputFile
from scgrid.methods.markers.definition import Bound, CellType
from scgrid.methods.markers.files import read_markers

TWO_TYPES = {"B cells": CellType(["CD19", "HLA-DRA"]), "T cells": CellType(["CD3D"], ["CD19"])}


def read(text, name="markers.csv"):
    return read_markers(InputFile(name=name, content=text.encode() if isinstance(text, str) else text))


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
    return content.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "cell_type,gene,direction\nB cells,CD19,+\nB cells,HLA-DRA,\nT cells,CD3D,up\nT cells,CD19,down\n",
        "\ufeffOur markers;\r\n\r\nMarker Genes;Cell Type\r\nCD19, HLA-DRA;B cells\r\nCD3D,low_CD19;T\xa0cells\r\n",
        "p,avg_log2FC,cluster,gene\n#DIV/0!,1,B cells,CD19\n0,Inf,B cells,HLA-DRA\n0,2,T cells,CD3D\n0,-1,T cells,CD19",
        "avg_logFC\tcluster\tgene\nCD19\t1\tB cells\tCD19\nHLA-DRA\t1\tB cells\tHLA-DRA\n"
        "CD3D\t1\tT cells\tCD3D\nCD191\t-0,5\tT cells\tCD19\n",
        "B cells,T cells\nCD19,CD3D\nHLA-DRA,low_CD19\n",
        "Table 1,,\nB cells,T cells,Notes\nCD19,CD3D,from the lab\nHLA-DRA,NA,\n,low_CD19,\n# checked, twice\n",
        '"","B cells","T cells"\n"1","CD19","CD3D"\n"2","HLA-DRA","low_CD19"\n',
        "Marker,B cells,T cells\nCD19,1,-1\nHLA-DRA,1,0\nCD3D,,1\n",
        "B cells,why,gene,T cells\nTRUE,known,CD19,-1.0\n1e0,,HLA-DRA,FALSE\n0,,CD3D,1\n",
        "# PBMC\r> B cells\rexpressed: CD19,\r  HLA-DRA # class II\r\r>T cells\rExpressed: CD3D\rnot expressed: CD19\r",
    ],
)
def test_every_layout_gives_the_same_markers(text):
    assert read(text) == TWO_TYPES


@given(
    st.dictionaries(
        st.sampled_from(["B", "CD4+ T, naive", "CD4- T", 'NK "bright"', "β", "0"]),
        st.lists(st.from_regex(r"[A-Z]{2}[1-9](-AS1)?", fullmatch=True), min_size=1, max_size=5, unique=True),
        min_size=2,
    ),
    st.sampled_from(",;\t"),
)
def test_tables_written_by_pandas_are_read_back(genes, separator):
    long = pd.Series(genes).explode().rename_axis("cell_type").rename("gene").reset_index()
    wide = pd.DataFrame({name: pd.Series(column) for name, column in genes.items()})
    for table in (long, wide):
        for index in (False, True):
            found = read(table.to_csv(sep=separator, index=index))
            assert {name: kind.expressed for name, kind in found.items()} == genes


def test_digital_cell_sorter_groups_have_their_types_markers():
    content = workbook(
        CellTypesGrouped={"CellType": ["naive", "memory", "CD8"], "CellTypeGrouped": ["B", "B", "T"]},
        MarkerCellType={"Marker": ["X1", "X2", "X3"], "naive": [1, 0, 0], "memory": [1, 1, 0], "CD8": [0, 1, 1]},
    )
    assert read(content, "list.xlsx") == {"B": CellType(["X1", "X2"]), "T": CellType(["X2", "X3"])}
    assert read(workbook(Sheet={"cell_type": ["B"], "gene": ["X1"]}), "plain.xlsx") == {"B": CellType(["X1"])}


def test_garnett_rules_and_hierarchy():
    text = (
        ">CD4\nsubtype of: T\nexpressed above: A 1.5, B 2\nexpressed below: C 3\nexpressed between: D 1 4\n"
        "references: https://example.org/a,\nhttps://example.org/b\n>T\nexpressed: CD3D\n"
    )
    bounds = [Bound("A", 1.5, math.inf), Bound("B", 2, math.inf), Bound("C", -math.inf, 3), Bound("D", 1, 4)]
    assert read(text, "m.txt") == {"CD4": CellType(bounds=bounds, parent="T"), "T": CellType(["CD3D"])}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "lists no markers"),
        ("cell_type,gene\n", "lists no markers"),
        ("cell_type,gene\nB,CD19\n,MS4A1\n", "has no cell type"),
        ("cell_type,gene\nB,CD19\nT,\n", "has no gene"),
        ("cell_type,gene\nB,CD19,MS4A1\nT,CD3D\nNK,GNLY\n", "Put quotes"),
        ("cell_type,gene\nNK,GNLY\nnk,NKG7\n", "both 'NK' and 'nk'"),
        ("cell_type,gene\nB,CD19 MS4A1\n", "cannot be the name of a gene"),
        ("cell_type,gene,Gene\nB,CD19,X\n", "more than one column"),
        ("cell_type,gene,sign\nB,CD19,upp\n", "Did you mean 'up'"),
        ("cell_type,gene,logFC\nB,CD19,1.5-\n", "is not a number"),
        ("cell_type,gene,parent\nB,CD19,X\n", "Unknown type 'X'"),
        ("cell_type,gene,parent\nA,X1,B\nB,X2,A\n", "subtype of itself"),
        ("cell_type,gene\nB,CD19\nB,low_CD19\n", "both expressed and not"),
        ("B,CD19\nB,MS4A1\nT,CD3D\n", "does not look like one type's genes"),
        ("lineage,sym\nB,X1\nB,X2\nT,X3\nT,X4\n", "does not look like one type's genes"),
        ("B,T\nCD19,\n", "'T' has no markers"),
        ("B,B\nCD19,CD3D\n", "more than one column"),
        ("gene,B,T\nCD19,1,0\nCD3D,0.5,1\n", "write 1, 0 or -1"),
        ("B,T\n1,0\n1,0\n0,1\n", "needs a column `gene`"),
        (">B\nexpresed: CD19\n", "line 2: Unknown keyword 'expresed'. Did you mean"),
        (">B\nexpressed: CD19\ntissue: blood\n", "metadata are not supported"),
        (">B\nexpressed above: CD19\n", "write `expressed above: GENE 2`"),
        (">B\nexpressed: CD19\n>B\nexpressed: X\n", "defined twice"),
        (">B\nexpressed: CD19\nMS4A1\n", "line 3"),
        (b"cell_type,gene\n\xdf,CD19\n", "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
