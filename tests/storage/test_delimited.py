import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scgrid.core.errors import InputError
from scgrid.storage.readers.number_parser import parse_lines
from tests.storage.samples import cells, genes, labels, notes, read, small, values

PLAIN = "cell,A,B,C\nc1,1,0,2.5\nc2,0,3,0\nc3,4,0,30\n"


def table(store, tmp_path, text, rows="cells", **settings):
    (tmp_path / "data.csv").write_bytes(text.encode())
    return read(store, tmp_path / "data.csv", rows=rows, **settings)


@given(
    st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=1, max_size=30),
    st.sampled_from(["{!r}", "{:.9e}", '"{:.9E}"', " {:+.12g} ", "{:.60f}"]),
)
def test_numbers_are_parsed_as_python_parses_them(numbers, form):
    words = [form.format(number) for number in numbers]
    parsed = parse_lines(f"id,{','.join(words)}\n".encode(), ",", ".", np.arange(len(words) + 1) == 0)
    assert parsed.faults.tolist() == [-1]
    assert np.array_equal(parsed.matrix.toarray()[0], np.float32([float(word.strip('" ')) for word in words]))


@given(st.text('01.,e-+" \r\nx', max_size=40))
def test_any_line_is_parsed_rightly_or_marked(text):
    parsed = parse_lines(f"{text}\n".encode(), ",", ".", np.zeros(2, bool))
    lines = list(filter(None, text.splitlines()))
    for line, row, fault in zip(lines, parsed.matrix.toarray(), parsed.faults, strict=True):
        if fault < 0:
            assert row.tolist() == [np.float32(word.strip('" ')) for word in line.split(",")[:2]]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", ",,\n") + ",,,,,\n",
        PLAIN.replace("\n", "\n\n"),
        PLAIN.replace(",", " , ").rstrip(),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace("cell,", ""),
        "\ufeffsep=,\nCounts of May\n\n# made by hand\n" + PLAIN,
        '"' + PLAIN.replace(",", '","').replace("\n", '"\n"')[:-1],
        PLAIN + "Total,5,3,32.5\n",
        ",cell,A,B,C\n0,c1,1,0,2.5\n1,c2,0,3,0\n2,c3,4,0,30\n",
    ],
)
def test_a_table_as_people_save_it(store, tmp_path, text):
    found = table(store, tmp_path, text)
    assert values(store, found).tolist() == [[1, 0, 2.5], [0, 3, 0], [4, 0, 30]]
    assert (cells(store, found), genes(store, found)) == (["c1", "c2", "c3"], ["A", "B", "C"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0,3,0", "0,NA,0", r"row 2 .*'c2'.* column 'B' holds 'NA'"),
        ("0,3,0", "0,,0", "column 'B' is empty"),
        ("0,3,0", "0,inf,0", "finite"),
        ("0,3,0", "0,1e99,0", "NaN or infinite"),
        ("0,3,0", "0,3x,0", "'3x'"),
        ("0,3,0", "0,3,0,7", "5 fields instead of 4"),
        ("0,30\n", "0", "truncated"),
        ("c2", "c1", "repeated: 'c1'"),
        ("30", '"1,030"', "thousands"),
    ],
)
def test_a_bad_value_is_named(store, tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        table(store, tmp_path, PLAIN.replace(old, new).replace("2.5", "2"))


def test_thousands_marks_are_not_read_as_fractions(store, tmp_path):
    with pytest.raises(InputError, match=r"'1\.234' could be a fraction or thousands"):
        table(store, tmp_path, "cell;A;B\nc1;1.234;5\nc2;7;2\n")


@pytest.mark.parametrize("kinds", [("T", "B"), (1, 2)])
def test_a_label_column_in_the_table_is_no_gene(store, tmp_path, kinds):
    frame = small().to_df().assign(kind=list(kinds) * 20)
    found = table(store, tmp_path, frame.to_csv(), rows=None, label="kind")
    assert np.array_equal(values(store, found), small().X.toarray())
    assert labels(found) == list(map(str, kinds)) * 20


def test_cluster_numbers_in_the_table_do_not_leak_into_the_values(store, tmp_path):
    found = table(store, tmp_path, small().to_df().assign(cluster=[1, 2] * 20).to_csv())
    assert (len(genes(store, found)), list(found.annotations)) == (30, ["cluster"])


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False])
def test_no_value_is_lost_without_names(store, tmp_path, header, index):
    found = table(store, tmp_path, small().to_df().astype(int).to_csv(header=header, index=index))
    assert np.array_equal(values(store, found), small().X.toarray())


def test_numbers_as_names_are_no_values(store, tmp_path):
    matrix = small().X.toarray().astype(int)
    assert np.array_equal(values(store, table(store, tmp_path, pd.DataFrame(matrix).to_csv())), matrix)


def test_an_orientation_that_does_not_show_is_asked_for(store, tmp_path):
    text = PLAIN.replace("cell", "")
    with pytest.raises(InputError, match="--rows cells or --rows genes"):
        table(store, tmp_path, text, rows=None)
    assert cells(store, table(store, tmp_path, text, rows="genes")) == ["A", "B", "C"]


def test_the_number_of_labels_tells_the_orientation(store, tmp_path):
    data = small()
    data.obs["cell_type"].to_csv(tmp_path / "labels.csv", index=False)
    text = data.to_df().T.rename(columns=lambda name: f"w{name}").to_csv()
    found = table(store, tmp_path, text, rows=None, labels=tmp_path / "labels.csv")
    assert np.array_equal(values(store, found), data.X.toarray())
    assert "rows are genes, going by the number of labels" in notes(found)


def test_rs_table_of_genes_agrees_with_pandas(store, shared):
    counts, metadata = (shared / f"data/wild/sc_celseq2_5cl_p1.{part}.csv.gz" for part in ("count", "metadata"))
    found = read(store, counts, labels=metadata, label="cell_line_demuxlet")
    expected = pd.read_csv(counts).T
    assert np.array_equal(values(store, found), expected)
    assert labels(found) == pd.read_csv(metadata).loc[expected.index, "cell_line_demuxlet"].tolist()


@pytest.mark.parametrize(("name", "expected"), [('"T"', [None, "T", None]), ("T", ["NA", "T", "NA"])])
def test_a_bare_na_is_missing_only_in_a_quoted_column(store, tmp_path, name, expected):
    text = f'"","label","A","B"\n"c1",NA,1,0\n"c2",{name},0,3\n"c3",NA,4,0\n'
    assert labels(table(store, tmp_path, text, label="label")) == expected
