import gzip

import pytest

from scgrid.core.errors import InputError
from scgrid.core.text_table import read_rows, read_table


@pytest.mark.parametrize(
    "text",
    [
        'cell_type,gene\n"T, naive",NA\nB,007\n',
        "\ufeffMarkers, 2021\n\nCell Type;GENE\r\nT, naive;NA\r\n;\r\nB ; 007\r\n",
        "\tgene\tcell.type\t\n\tNA\tT, naive\t\n\tgene\tcell.type\t\n\t007\tB\t",
        "sep=|\ncell_type|gene\nT, naive|NA\nB|007",
    ],
)
def test_a_table_as_people_save_it(text):
    for content, name in ((text.encode(), "a.csv"), (gzip.compress(text.encode()), "a.csv.gz")):
        table = read_table(content, name, ["cell_type", "gene"])
        assert table[["cell_type", "gene"]].to_numpy().tolist() == [["T, naive", "NA"], ["B", "007"]]


def test_one_column_is_not_split():
    assert read_rows(b"kind\nT cell\nB, naive\nNK\n", "a.txt") == [["kind"], ["T cell"], ["B, naive"], ["NK"]]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"a,b\n1,2\n", "t.csv", "needs a header with the columns 'gene'. Its first row is 'a', 'b'"),
        (b'gene\n"A\nB\n', "t.csv", "unclosed quote"),
        (b"gene\n\xe9\n", "t.csv", r"not UTF-8 text \(line 2\)"),
        (b"gene,Gene\nA,B\n", "t.csv", "more than one column 'gene'"),
        (b"gene\n", "t.xlsx", "not a whole xlsx"),
        (gzip.compress(b"gene\nA\n")[:-5], "t.csv.gz", "not a whole gzip"),
    ],
    ids=range(6),
)
def test_a_bad_table_is_refused(content, name, message):
    with pytest.raises(InputError, match=message):
        read_table(content, name, ["gene"])
