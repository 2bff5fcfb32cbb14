import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scgrid.core.errors import InputError
from scgrid.storage.annotations import as_text
from scgrid.storage.labels import LabelTable
from tests.storage.samples import labels, notes, read, small

IDS = ["a-1", "b-1", "c-1", "d-1"]
KINDS = ["T cell", "B", "T cell", "B"]


def joined(text, ids=IDS, name="labels.csv"):
    table = LabelTable(text.encode() if isinstance(text, str) else text, name).join([ids], len(ids))[0]
    return [None if pd.isna(value) else value for value in as_text(table).iloc[:, -1]]


@pytest.mark.parametrize(
    "text",
    [
        '"x"\n"T cell"\n"B"\n"T cell"\n"B"\n',
        "0\nT cell\nB\nT cell\nB\n\n",
        "T cell\r\nB\r\nT cell \r\nB",
        "My labels\n\nkind\nT cell\nB\n\nT cell\nB\n",
        '"","x"\n"1","T cell"\n"2","B"\n"3","T cell"\n"4","B"\n',
        "Class,Subclass\nL,T cell\nL,B\nL,T cell\nL,B\n",
        "d-1,B\nb-1,B\na-1,T cell\nc-1,T cell\n",
        "\ufeffSheet 1\nBarcode;Kind\nd-1;B\nb-1;B\na-1;T cell\nc-1;T cell\n;\n",
        '"kind"\n"d.1" "B"\n"b.1" "B"\n"a.1" "T cell"\n"c.1" "T cell"\n',
        "\tkind\nz\tNK\nd\tB\nb\tB\na\tT cell\nc\tT cell\nc\tT cell\n",
        "plate,name,kind\np,d-1,B\np,b-1,B\np,a-1,T cell\np,c-1,T cell\n",
        "d-1,B\nb-1,B\na-1,T cell\nc-1,T cell\nz-1,NK\n",
    ],
)
def test_labels_as_people_save_them(text):
    assert joined(text) == KINDS


def test_labels_in_a_workbook():
    content = io.BytesIO()
    pd.DataFrame({"cell": IDS, "kind": [1, 2.0, "NA", None]})[::-1].to_excel(
        content, startrow=2, startcol=1, index=False
    )
    assert joined(content.getvalue(), name="labels.xlsx") == ["1", "2", "NA", None]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kind\nNA\n1\nNone\n01\n", ["NA", "1", "None", "01"]),
        ('"x"\n"NA"\nNA\n"T"\n"T"\n', ["NA", None, "T", "T"]),
        ('"kind"\nNA\nDA\nNA\nDA\n', ["NA", "DA", "NA", "DA"]),
        ('"a,1",kind\np,NA\np,NA\np,"T, naive"\np,NA\n', ["NA", "NA", "T, naive", "NA"]),
        ('kind\nNA\n"NA"\nT\nT\n', [None, "NA", "T", "T"]),
        ("nan\nT\nB\nT\n", [None, "T", "B", "T"]),
        ("kind\nT\n\nT\nnan\n", ["T", None, "T", None]),
        ('kind\nT\nB\nT\n""\n', ["T", "B", "T", None]),
        ("0\n1\n0\n0\n1\n", ["1", "0", "0", "1"]),
        ("1\n0\n0\n1\n", ["1", "0", "0", "1"]),
        ("id,kind\na-1,1.0\nb-1,\nc-1,2.0\n", ["1", None, "2", None]),
        ("kind\ne\u0301 T\n\xe9\xa0T\n\xe9 T\0\nB\n", ["\xe9 T"] * 3 + ["B"]),
        ("a-1,rare\nb-1,B\nc-1,B\nd-1,B\n", ["rare", "B", "B", "B"]),
    ],
)
def test_names_stay_names_and_gaps_stay_gaps(text, expected):
    assert joined(text) == expected


@pytest.mark.parametrize("separator", ",\t ")
@pytest.mark.parametrize("above", ["", '"kind"\n', '# made in R\n"kind"\n'])
@pytest.mark.parametrize("names", [None, IDS, "1234"])
@pytest.mark.parametrize("gap", [0, 1, 3])
def test_a_bare_na_among_quoted_text_is_missing_in_any_row(separator, above, names, gap):
    kinds = ["rare", "T", "T"] if above else ["T", "T", "T"]
    kinds.insert(gap, None)
    starts = [f'"{name}"{separator}' for name in names] if names else [""] * 4
    rows = [start + (f'"{kind}"' if kind else "NA") for start, kind in zip(starts, kinds, strict=True)]
    assert joined(above + "\n".join(rows)) == kinds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind\nT\nB\nT\n", "3 labels below its header 'kind', and the data has 4 cells"),
        ("T\nB\nT\nB\nT\n", "5 labels, and the data has 4 cells"),
        ("id,kind\nw,T\nx1,B\ny,T\nz,B\n", "It has 'w', 'x1', 'y'.*the data has 'a-1'"),
        ("id,kind\na-1,T\nb-1,B\nc-1,T\nd-1,B\nd-1,T\n", "repeated in labels.csv, with different values: 'd-1'"),
        ("id,kind\na-1,T\nb-1,B, naive\nc-1,T\nd-1,B\n", "3 values, but the header has 2"),
        ("kind,id\nT,w\nB,v\nT,y\nB,z\n", "Only 0 of the cell IDs"),
        ("\n", "is empty"),
    ],
)
def test_labels_that_could_be_misplaced_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        joined(text)


def test_row_numbers_from_one_are_not_ids_from_zero():
    assert joined(",kind\n1,T cell\n2,B\n3,T cell\n4,B\n", ["0", "1", "2", "3"]) == KINDS


NAMES = st.text('bN1 ,;"\t+/é', min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(NAMES, min_size=1, max_size=4), st.sampled_from(",;\t"), st.booleans(), st.booleans(), st.randoms())
def test_any_written_table_comes_back(names, separator, header, quote_all, random):
    ids = [f"c{at}" for at in range(12)]
    kinds = ["T", *(random.choice(names) for _ in ids[1:])]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([("barcode", "kind")] * header + random.sample(list(zip(ids, kinds, strict=True)), len(ids)))
    assert joined(text.getvalue(), ids) == kinds


def test_the_label_is_filled_in_only_where_there_is_no_choice(store):
    data = small()
    data.obs["total"] = data.X.sum(axis=1).A1
    assert read(store, data, "classify").config.label is None
    assert read(store, data, "classify", batch="Batch").config.label == "cell_type"
    assert read(store, data, batch="batch").config.label is None
    assert read(store, data, "integrate", batch="batch").config.label is None
    del data.obs["cell_type"]
    assert read(store, data, "classify").config.label is None


def test_a_column_is_chosen_by_number_and_a_doubtful_name_is_mentioned(store, tmp_path):
    pd.DataFrame({"0": ["a", "b"] * 20, "1": ["NA", "DA"] * 20}).to_csv(tmp_path / "Labels.csv", index=False)
    found = read(store, small(), labels=tmp_path / "Labels.csv", label_number=2)
    assert labels(found) == ["NA", "DA"] * 20
    assert "'NA' was kept as a name" in notes(found)
    with pytest.raises(InputError, match="no column 3"):
        read(store, small(), labels=tmp_path / "Labels.csv", label_number=3)


@pytest.mark.parametrize("name", ["NAN", "-", "?", -1])
def test_a_sign_that_may_mean_no_label_is_mentioned(store, name):
    data = small()
    data.obs["cell_type"] = ["T", name] * 20
    assert f"'{name}' was kept as a name" in notes(read(store, data, label="cell_type"))


def test_a_column_of_lists_does_not_stop_the_reading(store):
    data = small()
    data.obs["chains"] = [["TRA", "TRB"], None] * 20
    assert labels(read(store, data, label="chains")) == ["['TRA', 'TRB']", None] * 20
